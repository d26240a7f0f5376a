#include "approvals/policy/policy.hpp"
#include "approvals/signers/key_file.hpp"
#include "cli/approvals/keys/enrolment.hpp"
#include "cli/approvals/keys/new_passkey.hpp"
#include "cli/approvals/keys/passphrase.hpp"
#include "cli/approvals/keys/ssh_signing.hpp"
#include "cli/output/console.hpp"
#include "cli/workspace.hpp"
#include "mesh/approvers/rules.hpp"

namespace meshledger::cli {
namespace {

using approvals::ApprovalPolicy;
using approvals::KeyFile;

void add_ssh_key(const CliArguments& args, const AgentId& name, const approvals::SshKey& key) {
  const ApproverEnrolled approver{
      .name = name, .key = key.signer(), .is_machine = args.has("--machine")};
  require_plain_name(name);
  if (!approver.is_machine) require_guarded(key);
  const auto label = mesh::approver_label(name, approver.is_machine);
  const auto outcome =
      enrol_if_new(args, approver)
          ? fmt::format("enrolled {} with the SSH key {}", label, key.label())
          : fmt::format("{} is enrolled already, and may have several keys", label);
  if (!key.can_sign())
    warn("the private half is not in ~/.ssh or in the SSH agent, so it has not been tested");
  warn(fmt::format("{}; add this entry to your policy, under `{}:`", outcome,
                   approver.is_machine ? "machines" : "approvers"));
  print(ApprovalPolicy::entry_for(approver));
}

void add_passkey(const CliArguments& args, const AgentId& name) {
  if (args.has("--machine") || args.has("--ssh") || args.has("--passphrase-file"))
    throw std::invalid_argument{
        "--passkey goes with none of --machine, --ssh and --passphrase-file"};
  require_plain_name(name);
  const ApproverEnrolled approver{.name = name, .key = await_new_passkey(args, name)};
  const auto outcome = enrol_if_new(args, approver)
                           ? fmt::format("enrolled {} with a passkey", name)
                           : fmt::format("{} is enrolled already, and may have several keys", name);
  warn(outcome + "; add this entry to your policy, under `approvers:`");
  print(ApprovalPolicy::entry_for(approver));
}

void add(const CliArguments& args, const AgentId& name) {
  if (args.has("--passkey")) {
    add_passkey(args, name);
    return;
  }
  if (const auto key = args.find("--ssh")) {
    add_ssh_key(args, name, approvals::SshKey::named(*key, args.settings.environment));
    return;
  }
  const bool is_machine = args.has("--machine");
  const auto approver = enrol(args, name, is_machine);
  const KeyFile file{args.settings.keys(), approver};
  warn(fmt::format(
      "enrolled {}, whose private key is {}; add this entry to your policy, under `{}:`",
      mesh::approver_label(name, is_machine), file.path().string(),
      is_machine ? "machines" : "approvers"));
  print(ApprovalPolicy::entry_for(approver));
}

void protect(const CliArguments& args, const AgentId& name) {
  const KeyFile file{args.settings.keys(), name, false};
  if (const auto refusal = file.protect([&] { return read_new_passphrase(args, name); }))
    throw CommandRefused{refusal->message};
  warn(
      fmt::format("protected {} with the passphrase; the public key is the same, so policies and "
                  "earlier ballots remain valid",
                  file.path().string()));
}

void release(const CliArguments& args, const AgentId& name) {
  Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
  value_or_throw(workspace.execute(mesh::rule_for(mesh::Release{name})));
  warn(
      fmt::format("removed {} from this ledger; delete the entry from your policy too, or the gate "
                  "will still trust the key",
                  name));
}

void list(const CliArguments& args) {
  Workspace workspace{args.settings, Workspace::IfAbsent::use_an_empty_one};
  std::string people;
  std::string machines;
  for (const auto& approver : mesh::approvers_in(mesh::History{workspace.log().read()}))
    (approver.is_machine ? machines : people) += ApprovalPolicy::entry_for(approver);
  print("approvers:\n" + people + (machines.empty() ? "" : "machines:\n" + machines));
}

int run_approver(const CliArguments& args) {
  const auto action = args.find("ACTION");
  const auto name = args.find("NAME");
  for (const std::string option : {"--machine", "--ssh", "--passkey"}) {
    if (args.has(option) && action != "add")
      throw std::invalid_argument{option + " goes only with `approver add`"};
  }
  if (action == "list" && !name) {
    list(args);
  } else if (name && action == "protect") {
    args.settings.require_operator("protect a person's key");
    protect(args, AgentId{*name});
  } else if (name && (action == "add" || action == "remove")) {
    args.settings.require_operator("add or remove an approver");
    (action == "add" ? add : release)(args, AgentId{*name});
  } else {
    throw std::invalid_argument{
        "give `approver add NAME`, `approver protect NAME`, `approver remove NAME` or `approver "
        "list`"};
  }
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::approver() {
  return {
      .name = "approver",
      .summary = "Add, remove or list the people and bots who approve",
      .details = "`approver protect NAME` adds a passphrase to a key that has none.",
      .examples = {"meshledger approver add alice",
                   "meshledger approver add lead --ssh ~/.ssh/id_ed25519.pub",
                   "meshledger approver add lead --passkey", "meshledger approver add ci --machine",
                   "meshledger approver list"},
      .parameters = {{.name = "ACTION",
                      .help = "add, remove, list, or protect (give a person's key a passphrase)",
                      .takes = Parameter::Takes::exactly_one,
                      .words = {"add", "remove", "list", "protect"}},
                     {.name = "NAME",
                      .help = "The name by which councils and policies know the approver",
                      .offers = {NameKind::approver}},
                     {.name = "--machine",
                      .help = "Enrol a bot. Its key needs no passphrase, and its approval does "
                              "not count toward a policy's `needed`",
                      .takes = Parameter::Takes::nothing},
                     {.name = "--ssh",
                      .placeholder = "KEY",
                      .help = "Use this SSH key: its file, or the line from its .pub file"},
                     {.name = "--passkey",
                      .help = "Make a passkey at a one-time link, to vote with on the web page",
                      .takes = Parameter::Takes::nothing},
                     passphrase_parameter()},
      .run = run_approver};
}

}  // namespace meshledger::cli
