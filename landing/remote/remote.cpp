#include "landing/remote/remote.hpp"

#include "landing/codes.hpp"
#include "platform/formats/shell_words.hpp"
#include "platform/git/branches.hpp"

namespace meshledger::landing {
namespace {

std::string ref_of_branch(const std::string& branch) { return "refs/heads/" + branch; }

}  // namespace

Remote::Remote(const Path& directory, const Environment& environment, std::string target)
    : git_{directory, environment, run_to_end},
      remote_{git::Remote::for_branch(directory, environment, target)},
      target_{std::move(target)} {}

std::optional<Refusal> Remote::check_pushable(const git::CommitId& tip) const {
  const auto theirs = remote_.tip_of(ref_of_branch(target_));
  if (!theirs || git::descends_from(git_, tip, *theirs)) return std::nullopt;
  return refuse(codes::behind_remote,
                "{0} on {1} has commits that your {0} lacks; pull them, and land again", target_,
                name());
}

void Remote::push(const git::CommitId& commit) const {
  remote_.push({fmt::format("{}:{}", commit, ref_of_branch(target_))},
               git::Remote::Hooks::outside_checkout);
}

std::optional<git::CommitId> Remote::fetch(const std::string& branch) const {
  auto tip = remote_.tip_of(ref_of_branch(branch));
  if (!tip) return std::nullopt;
  try {
    remote_.fetch({ref_of_branch(branch)});
  } catch (const git::GitError&) {
    // Of two fetches at once, one fails to update the remote-tracking branch.
    if (!git::descends_from(git_, *tip, *tip)) throw;
  }
  return tip;
}

git::CommitId Remote::fetch_target() const {
  if (auto tip = fetch(target_)) return *std::move(tip);
  throw std::runtime_error{
      fmt::format("{} has no branch {} for a pull request to go into; run `{}`", name(), target_,
                  for_shell({"git", "push", name(), target_}))};
}

void Remote::replace(const std::string& branch, const std::optional<git::CommitId>& before,
                     const git::CommitId& commit) const {
  const auto ref = ref_of_branch(branch);
  remote_.push({fmt::format("{}:{}", commit, ref)}, git::Remote::Hooks::all,
               {fmt::format("--force-with-lease={}:{}", ref, before.value_or(""))});
}

workers::Target remote_target_of(const Path& directory, const Environment& environment) {
  auto target = workers::target_of(directory, environment);
  const Remote remote{directory, environment, target.branch};
  target.tip = remote.fetch_target();
  target.is_local = false;
  // A change must not go untested because the project's file has yet to be pushed.
  if (auto project = workers::project_at({directory, environment, run_to_end}, target.tip,
                                         fmt::format("{}/{}", remote.name(), target.branch)))
    target.project = std::move(project);
  return target;
}

}  // namespace meshledger::landing
