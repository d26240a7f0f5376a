#include "approvals/policy/policy.hpp"
#include "approvals/signers/key_file.hpp"
#include "cli/output/console.hpp"
#include "cli/workspace.hpp"
#include "mesh/approvers/rules.hpp"
#include "platform/formats/unicode.hpp"

namespace meshledger::cli {
namespace {

using approvals::ApprovalPolicy;

void record_as_operator(Workspace& workspace, const mesh::Rule& rule) {
  workspace.log().transact([&rule](eventlog::Batch& batch) {
    value_or_throw(mesh::execute(batch, {.actor = Actor::the_operator()}, rule));
  });
}

void add(const CliArguments& args, const AgentId& name) {
  if (!is_plain_line(name.str()))
    throw std::invalid_argument{
        "a name is UTF-8, without control or direction-changing characters"};
  const bool is_machine = args.has("--machine");
  const KeyFile file{args.settings, name, is_machine};
  Workspace workspace{args.settings, Workspace::IfAbsent::create};
  if (mesh::approver_named(mesh::History{workspace.log().read()}, name))
    throw CommandRefused{
        fmt::format("{} is enrolled already; `meshledger approver list` prints the entry", name)};
  const auto key = exists(file.path()) ? file.open(args) : file.create(args);
  const mesh::Enrol command{{.name = name, .key = key.public_key(), .is_machine = is_machine}};
  record_as_operator(workspace, mesh::rule_for(command));
  warn(fmt::format("enrolled {}, whose key is {}; this goes under `{}:` in a policy",
                   mesh::approver_label(name, is_machine), file.path().string(),
                   is_machine ? "machines" : "approvers"));
  print(ApprovalPolicy::entry_for(command.approver));
}

void protect(const CliArguments& args, const AgentId& name) {
  const KeyFile file{args.settings, name, false};
  file.protect(args);
  warn(fmt::format("protected {}; its public key is the same, so policies and ballots hold",
                   file.path().string()));
}

void release(const CliArguments& args, const AgentId& name) {
  Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
  record_as_operator(workspace, mesh::rule_for(mesh::Release{name}));
  warn(fmt::format("released {}; a gate trusts the key for as long as its policy pins it", name));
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
  if (args.has("--machine") && action != "add")
    throw std::invalid_argument{"--machine goes only with `approver add`"};
  if (action == "list" && !name) {
    list(args);
  } else if (name && action == "protect") {
    args.settings.require_operator("protect a person's key");
    protect(args, AgentId{*name});
  } else if (name && (action == "add" || action == "remove")) {
    args.settings.require_operator("enrol or release a person");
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
      .summary = "Enrol, release or list those who vote with their own keys, or protect a key",
      .parameters = {{.name = "ACTION",
                      .help = "add, protect, remove or list",
                      .takes = Parameter::Takes::exactly_one},
                     {.name = "NAME",
                      .help = "The name by which councils and policies know the approver"},
                     {.name = "--machine",
                      .help =
                          "Enrol a bot, whose key needs no passphrase and counts as no person's",
                      .takes = Parameter::Takes::nothing},
                     passphrase_parameter()},
      .run = run_approver};
}

}  // namespace meshledger::cli
