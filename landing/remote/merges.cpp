#include "landing/remote/merges.hpp"

#include <algorithm>
#include <map>

#include "landing/codes.hpp"
#include "landing/conclusion.hpp"
#include "landing/land_command.hpp"
#include "landing/moves.hpp"
#include "landing/remote/github.hpp"
#include "landing/remote/remote.hpp"
#include "platform/git/checkout.hpp"
#include "platform/git/commits.hpp"
#include "schema/errors.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::landing {
namespace {

/// Looks for one landing's change in the target, whose tip the repository must have.
class MergeFinder {
 public:
  MergeFinder(eventlog::Log& log, const Environment& environment, const mesh::Landing& landing,
              git::CommitId tip)
      : log_{log},
        environment_{environment},
        landing_{landing},
        commits_{landing.terms.directory, environment},
        onto_{landing.state.onto.value_or("")},
        pushed_{landing.state.result.value_or("")},
        tip_{std::move(tip)} {}

  /// These two return whether they have ended the landing.
  bool settle_by_content() const {
    const auto candidates = commits_on_same_files();
    const auto arrival = std::ranges::find_if(
        candidates, [this](const git::CommitId& commit) { return has_change(commit); });
    return arrival != candidates.end() && record_arrival(*arrival);
  }

  /// The forge's word says where to look, and counts only if the target has that commit.
  bool settle_by_forge(const PullRequestState& state) const {
    if (state.status == PullRequestState::Status::closed) return record_closing();
    return state.merged_as && commits_.descends_from(tip_, *state.merged_as) &&
           record_arrival(commits_.commit(*state.merged_as).id);
  }

 private:
  /// Oldest first. The tip alone would not do, since later commits may have changed the same lines.
  git::CommitIds commits_on_same_files() const {
    auto files = commits_.changed_files(onto_, pushed_);
    files.resize(std::min(files.size(), limits::paths_per_command));
    const git::Git git{landing_.terms.directory, environment_, run_to_end};
    auto found = git::lines_in(git(git::concatenated(
        {{"rev-list", "--first-parent", "--reverse", tip_, '^' + onto_, "--"}, files})));
    found.resize(std::min(found.size(), limits::squash_candidates));
    return found;
  }

  bool has_change(const git::CommitId& commit) const {
    return commits_.merge_of(commit, pushed_) == commits_.commit(commit).tree;
  }

  /// The target's tip before the change. After a rebase that is several commits back.
  git::CommitId start_of_arrival(const git::CommitId& arrival) const {
    if (arrival == pushed_) return onto_;
    const auto patch = commits_.patch(onto_, pushed_);
    const auto longest =
        std::min(commits_.count_ancestors(pushed_, {onto_}), limits::regrouped_commits);
    for (std::size_t length = 1; length <= longest; ++length) {
      const auto start = commits_.first_parent_of(arrival, length);
      if (start && commits_.patch(start, arrival) == patch) return *start;
    }
    return commits_.first_parent_of(arrival, 1).value_or(onto_);
  }

  bool record_arrival(const git::CommitId& arrival) const {
    auto outcome = landing_.move(LandingStage::landed);
    outcome.onto = start_of_arrival(arrival);
    outcome.result = arrival;
    outcome.code = landing_.state.code;
    std::string note;
    if (!has_change(arrival)) {
      outcome.code = codes::edited.name;
      note = "It was edited in the pull request, after it had been tested and approved.\n";
    }
    note += clean_up_after(log_, environment_, landing_);
    if (!note.empty()) outcome.note = Text::salted(start_of(note, limits::payload_bytes));
    return end_landing(log_, environment_, landing_, outcome);
  }

  bool record_closing() const {
    const auto reason =
        refuse(codes::closed,
               "its pull request {} was closed without a merge. `meshledger {}` opens another.",
               landing_.state.pull_request.value_or(""), land_command(landing_.terms));
    return end_landing(log_, environment_, landing_,
                       refused(landing_.move(LandingStage::refused), reason));
  }

  eventlog::Log& log_;
  const Environment& environment_;
  const mesh::Landing& landing_;
  git::Commits commits_;
  git::CommitId onto_;
  git::CommitId pushed_;
  git::CommitId tip_;
};

}  // namespace

bool record_if_merged(eventlog::Log& log, const Environment& environment,
                      const mesh::Landing& landing) {
  const Remote remote{landing.terms.directory, environment, landing.terms.target};
  return MergeFinder{log, environment, landing, remote.fetch_target()}.settle_by_content();
}

bool settle_pull_request(eventlog::Log& log, const Environment& environment,
                         const mesh::Landing& landing, const git::CommitId& tip) {
  const MergeFinder finder{log, environment, landing, tip};
  if (finder.settle_by_content()) return true;
  const auto& terms = landing.terms;
  const GitHub github{terms.directory, environment,
                      Remote{terms.directory, environment, terms.target}.name()};
  return finder.settle_by_forge(
      github.state_of(PullRequestAddress::parse(landing.state.pull_request.value_or(""))));
}

std::vector<LandingId> record_merges(eventlog::Log& log, const Repository& repository,
                                     const Environment& environment, const Warn& warn) {
  const auto landings = mesh::live_landings(mesh::Present{log.read()});
  std::map<std::string, git::CommitId> tips;
  std::vector<LandingId> ended;
  for (const auto& landing : landings) {
    if (landing.stage() != LandingStage::awaiting_merge || landing.terms.repository != repository ||
        !workers::is_here(log, landing.terms.host))
      continue;
    try {
      const auto& terms = landing.terms;
      auto& tip = tips[terms.target];
      if (tip.empty()) tip = Remote{terms.directory, environment, terms.target}.fetch_target();
      if (settle_pull_request(log, environment, landing, tip)) ended.push_back(landing.id());
    } catch (const NewerLedger&) {
      throw;
    } catch (const std::runtime_error& failure) {
      warn(fmt::format("cannot tell what has become of {}: {}",
                       landing.state.pull_request.value_or(""),
                       workers::without_credentials(failure.what())));
    }
  }
  return ended;
}

}  // namespace meshledger::landing
