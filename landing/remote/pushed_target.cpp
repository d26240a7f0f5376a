#include "landing/remote/pushed_target.hpp"

#include "mesh/core/history.hpp"
#include "platform/git/repository.hpp"
#include "settings/keys_folder.hpp"
#include "settings/ledger_key.hpp"
#include "workers/testing/target.hpp"

namespace meshledger::landing {
namespace {

std::optional<git::Branch> pushed_branch_of(const Path& directory, const Environment& environment) {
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

}  // namespace

PushedTarget PushedTarget::of(const Path& directory, const Environment& environment) {
  const auto branch = pushed_branch_of(directory, environment);
  if (!branch) return {};
  const git::Commits commits{directory, environment};
  const auto text =
      commits.file_at(commits.refs().resolve(branch->ref), approvals::ApprovalPolicy::path);
  if (!text) return {.branch = branch};
  try {
    return {.branch = branch, .policy = approvals::ApprovalPolicy::parse(*text)};
  } catch (const std::invalid_argument& fault) {
    return {
        .branch = branch,
        .fault = fmt::format("the policy on {} cannot be used: {}", branch->name(), fault.what())};
  }
}

std::optional<std::string> PushedTarget::name() const {
  return branch ? std::optional{branch->name()} : std::nullopt;
}

std::optional<approvals::VerifierKey> PushedTarget::ledger_key() const {
  return policy ? policy->ledger_key : std::nullopt;
}

bool PushedTarget::shuts_out(const eventlog::Log& log, const Environment& environment) const {
  const auto ledger = mesh::History{log.read()}.ledger();
  const auto pinned = ledger_key();
  if (!pinned) return false;
  if (pinned->ledger() != ledger) return true;
  const auto own = settings::find_ledger_key(settings::keys_folder(environment), ledger);
  if (own && own->public_key() == pinned->key) return false;
  throw std::runtime_error{
      "this machine does not have the key that the policy gives as its ledger_key; sync on the "
      "machine that has it, or copy that machine's folder of keys"};
}

}  // namespace meshledger::landing
