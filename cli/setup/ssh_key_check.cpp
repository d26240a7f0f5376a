#include "cli/setup/ssh_key_check.hpp"

#include <fmt/ranges.h>

#include "cli/approvals/keys/enrolment.hpp"
#include "cli/approvals/keys/ssh_signing.hpp"
#include "mesh/approvers/rules.hpp"
#include "mesh/councils/pins.hpp"
#include "platform/crypto/ssh/public_key.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::cli::diagnostics {
namespace {

using approvals::SshKey;

struct PersonsKey {
  AgentId name;
  SshKey key;
};

/// Those whose private half this user can reach.
std::vector<PersonsKey> ssh_keys_of_people(const Environment& environment,
                                           const eventlog::Log* log) {
  const auto users = SshKey::all_of_user(".", environment);
  auto approvers = approvers_of_policy(environment);
  if (log != nullptr) {
    const auto snapshot = log->read();
    const mesh::History history{snapshot};
    std::ranges::copy(mesh::approvers_in(history), std::back_inserter(approvers));
    for (const auto& key : users) {
      if (const auto pin = mesh::last_pin_of(history, key.signer())) approvers.push_back(*pin);
    }
  }
  std::vector<PersonsKey> keys;
  std::set<std::string> met;
  for (const auto& [name, signer, is_machine] : approvers) {
    if (is_machine || !ssh::is_key(signer.view()) || !met.emplace(signer.view()).second) continue;
    auto key = SshKey::among(users, signer, environment);
    if (key.can_sign()) keys.push_back({.name = name, .key = std::move(key)});
  }
  return keys;
}

Finding judge_ssh_keys(const std::vector<PersonsKey>& keys, Programs programs) {
  std::vector<std::string> faults;
  for (const auto& [name, key] : keys) {
    auto refusal = key.check_files();
    if (!refusal && programs == Programs::are_run) refusal = try_ssh_agent(key);
    if (refusal) faults.push_back(fmt::format("{}: {}", name, refusal->message));
  }
  if (!faults.empty()) {
    return {.check = "ssh-keys",
            .status = Finding::Status::warn,
            .detail = fmt::to_string(fmt::join(faults, "; ")),
            .fix = "do that; and if an agent may have copied a key, replace it in the policy"};
  }
  if (keys.empty())
    return {.check = "ssh-keys", .detail = "no person's SSH key is on this machine"};
  return {
      .check = "ssh-keys",
      .detail = fmt::format("{} here, which {} a prompt or a touch{}",
                            counted(keys.size(), "SSH key"), keys.size() == 1 ? "needs" : "need",
                            programs == Programs::are_run ? "" : "; the agent was not tried")};
}

}  // namespace

Finding check_ssh_keys(const Settings& settings, const eventlog::Log* log, Programs programs) try {
  return judge_ssh_keys(ssh_keys_of_people(settings.environment, log), programs);
} catch (const std::exception& fault) {
  return {.check = "ssh-keys",
          .status = Finding::Status::warn,
          .detail = fmt::format("the keys cannot be tested: {}", fault.what()),
          .fix = "correct that, and run this again"};
}

}  // namespace meshledger::cli::diagnostics
