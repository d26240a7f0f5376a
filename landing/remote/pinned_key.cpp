#include "landing/remote/pinned_key.hpp"

#include "approvals/policy/policy.hpp"
#include "mesh/core/history.hpp"
#include "platform/git/repository.hpp"
#include "settings/keys_folder.hpp"
#include "settings/ledger_key.hpp"
#include "workers/testing/target.hpp"

namespace meshledger::landing {

std::optional<git::Branch> pushed_target_of(const Path& directory, const Environment& environment) {
  if (!git::git_folder_of(absolute(directory))) return std::nullopt;
  const git::Refs refs{directory, environment};
  try {
    const auto target = workers::find_target(absolute(directory), environment);
    return target ? std::optional{refs.as_pushed({target->ref()})} : std::nullopt;
  } catch (const std::invalid_argument&) {
    // A mistake in the project's file must not stop the vote on the change that mends it.
    return refs.main_branch();
  }
}

std::optional<approvals::VerifierKey> pinned_key_of(const Path& directory,
                                                    const Environment& environment,
                                                    const Warn& warn) {
  const auto target = pushed_target_of(directory, environment);
  if (!target) return std::nullopt;
  const git::Commits commits{directory, environment};
  const auto text =
      commits.file_at(commits.refs().resolve(target->ref), approvals::ApprovalPolicy::path);
  try {
    return text ? approvals::ApprovalPolicy::parse(*text).ledger_key : std::nullopt;
  } catch (const std::invalid_argument& fault) {
    warn(fmt::format("the policy on {} cannot be used: {}", target->name(), fault.what()));
    return std::nullopt;
  }
}

bool pins_another_ledger(const eventlog::Log& log, const Path& directory,
                         const Environment& environment) {
  const auto ledger = mesh::History{log.read()}.ledger();
  const auto pinned = pinned_key_of(directory, environment, [](const std::string& /*fault*/) {});
  if (!pinned || pinned->ledger() != ledger) return pinned.has_value();
  const auto own = settings::find_ledger_key(settings::keys_folder(environment), ledger);
  if (own && own->public_key() == pinned->key) return false;
  throw std::runtime_error{
      "this machine does not have the key that the policy gives as its ledger_key; sync on the "
      "machine that has it, or copy that machine's folder of keys"};
}

}  // namespace meshledger::landing
