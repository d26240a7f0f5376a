#include "cli/approvals/voter_options.hpp"

#include <fmt/ranges.h>

#include "approvals/signers/key_file.hpp"
#include "cli/approvals/keys/ssh_signing.hpp"
#include "cli/command_refused.hpp"
#include "mesh/approvers/rules.hpp"
#include "mesh/councils/pins.hpp"
#include "platform/crypto/passkey.hpp"

namespace meshledger::cli {
namespace {

std::string advice_on_keys(const mesh::History& history) {
  std::vector<AgentId> with_passkeys;
  for (const auto& approver : mesh::approvers_in(history)) {
    if (passkey::is_key(approver.key.view())) with_passkeys.push_back(approver.name);
  }
  if (with_passkeys.empty())
    return "name your SSH key with --ssh-key, or run `meshledger approver add NAME`";
  return fmt::format(
      "to vote with the passkey of {}, open the page of `meshledger serve`. To vote with an SSH "
      "key, name it with --ssh-key",
      fmt::join(with_passkeys, " or "));
}

}  // namespace

Parameter voter_parameter() {
  return {.name = "--as",
          .placeholder = "NAME",
          .help = "The approver to act as, if several have keys on this machine",
          .offers = {NameKind::approver}};
}

std::vector<ApproverEnrolled> approvers_here(const CliArguments& args,
                                             const mesh::History& history) {
  std::vector<ApproverEnrolled> here;
  if (!args.has("--ssh-key")) here = approvals::approvers_with_keys(history, args.settings.keys());
  for (const auto& key : ssh_keys_in(args)) {
    const auto holder = mesh::holder_of_key(history, key.signer());
    if (holder && std::ranges::count(here, holder->name, &ApproverEnrolled::name) == 0)
      here.push_back(*holder);
  }
  return here;
}

std::vector<ApproverEnrolled> voters_in(const CliArguments& args, const mesh::History& history) {
  if (const auto name = args.find("--as")) {
    if (const auto approver = mesh::approver_named(history, AgentId{*name})) return {*approver};
    if (const auto pin = mesh::last_pin_of(history, AgentId{*name})) return {*pin};
    throw CommandRefused{
        fmt::format("{} is not enrolled; `meshledger approver list` shows who is", *name)};
  }
  if (auto voters = approvers_here(args, history); !voters.empty()) return voters;
  if (args.has("--ssh-key")) {
    throw CommandRefused{
        fmt::format("no council takes {}; add it to the policy, and propose the change again. A "
                    "policy with `presence: true` takes only security keys and passkeys",
                    ssh_key_in(args).label())};
  }
  throw CommandRefused{"no approver has a key on this machine; " + advice_on_keys(history)};
}

}  // namespace meshledger::cli
