#include "cli/daily/changes/summary.hpp"

#include <set>

#include "cli/output/console.hpp"
#include "landing/land_command.hpp"
#include "landing/results.hpp"
#include "mesh/budgets/standing.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/testing/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/git/git.hpp"
#include "schema/json/test_results.hpp"
#include "schema/usage.hpp"

namespace meshledger::cli {
namespace {

/// Adds up what workers, their children and their reviewers have used, each of them once.
class Bill {
 public:
  explicit Bill(const mesh::History& history) : history_{history} {}

  void add(const AgentId& agent) {
    if (!counted_.insert(agent).second) return;
    for (const auto& attempt : history_.all(mesh::keys::tries(agent))) {
      for (const auto& [model, usage] : mesh::usage_of(history_, attempt.attempt)) {
        total_ = total_.value_or(Usage{}) + usage;
        cost_.add(usage.cost);
      }
      if (mesh::is_unreported(history_, attempt.attempt)) cost_.is_partial = true;
      const auto ending = history_.last(mesh::keys::ending(attempt.attempt));
      if (ending && ending->review) add(*ending->review);
    }
    for (const auto& child : history_.all(mesh::keys::children(agent))) add(child.agent);
  }

  void add(const FleetId& fleet) {
    for (const auto& member : history_.all(mesh::keys::members(fleet))) add(member.agent);
  }

  void add(const mesh::Landing& landing) {
    if (landing.terms.agent) add(*landing.terms.agent);
    if (landing.terms.run) add(*landing.terms.run);
    for (const auto& move : history_.all(mesh::keys::landing_moves(landing.id()))) {
      if (move.review) add(*move.review);
    }
  }

  std::string line() const {
    if (counted_.empty()) return "";
    if (!total_) return "Cost: the runtime reported none.\n";
    const auto price = cost_.in_words();
    if (total_->tokens() == 0) return fmt::format("Cost: {}.\n", price);
    return fmt::format("Cost: {}, for {} input and {} output tokens.\n", price,
                       total_->input_tokens, total_->output_tokens);
  }

 private:
  const mesh::History& history_;
  std::set<AgentId> counted_;
  std::optional<Usage> total_;
  CostSum cost_;
};

std::string diffstat_of(const Workspace& workspace, const Path& directory, const std::string& from,
                        const std::string& to) {
  try {
    const git::Git git{directory, workspace.worker_settings().environment, run_to_end};
    const auto stat =
        git({"diff-tree", "-r", "--stat=100", "--stat-count=40", "--find-renames", from, to});
    return stat.empty() ? " No file has changed.\n" : printable_lines(stat);
  } catch (const std::runtime_error&) {
    return "";  // The folder has gone, or is on another machine.
  }
}

/// A worker that did not finish has not committed its last changes.
std::string changes_in(const Workspace& workspace, const Path& directory,
                       const WorktreeState& work) {
  if (work.has_uncommitted_changes && work.changed_count > 0)
    return printable_lines(
        fmt::format(" {} in {}", counted(work.changed_count, "changed file"), work.path));
  return work.commit.empty() ? "" : diffstat_of(workspace, directory, work.base, work.commit);
}

std::string tests_line(const mesh::History& history, const std::optional<TestRunId>& id) {
  return id ? fmt::format("Tests: {}.\n", describe(history.known(mesh::keys::test_run(*id)))) : "";
}

std::string next_step_for(const mesh::History& history, const AttemptEnded& ending) {
  const auto name = short_form(ending.agent.str());
  const auto& work = ending.worktree;
  if (ending.status != AgentStatus::complete) {
    return fmt::format("Agent {} did not finish: {}{}", name,
                       ending.error ? ending.error->content() : "it was interrupted",
                       work && ending.stopped_reason != StoppedReason::budget_exhausted
                           ? fmt::format("\nGo on with `meshledger revise {0} TEXT`, or drop it "
                                         "with `meshledger discard {0}`.",
                                         name)
                           : "");
  }
  if (!work || work->commit == work->base) return "There is nothing to land.";
  return fmt::format(
      "{0}The work is on the branch {1}. Next:\n  meshledger {2}\n"
      "  meshledger revise {3} TEXT\n  meshledger discard {3}",
      ending.tests ? "" : "No tests were run.\n", work->branch,
      landing::land_command(history, ending.agent), name);
}

std::string worker_summary(Workspace& workspace, const AgentId& agent) {
  const auto snapshot = workspace.log().read();
  const mesh::History history{snapshot};
  const auto ending = mesh::last_ending_of(history, agent, Reading::with_text);
  if (!ending) return "";
  const auto& work = ending->worktree;
  Bill bill{history};
  bill.add(agent);
  return (work ? changes_in(workspace, work->path, *work) : "") +
         tests_line(history, ending->tests) + bill.line() +
         printable_lines(next_step_for(history, *ending));
}

std::string landing_summary(Workspace& workspace, const LandingId& id, Position start) {
  const auto snapshot = workspace.log().read();
  const mesh::History history{snapshot};
  const auto landing = mesh::Landing::known(history, id, Reading::with_text);
  const auto& state = landing.state;
  const auto ending =
      landing.terms.agent ? mesh::last_ending_of(history, *landing.terms.agent) : std::nullopt;
  std::string stat;
  if (state.onto && state.result) {
    stat = diffstat_of(workspace, landing.terms.directory, *state.onto, *state.result);
  } else if (ending && ending->worktree) {
    stat = changes_in(workspace, landing.terms.directory, *ending->worktree);
  }
  Bill bill{history};
  bill.add(landing);
  return stat + tests_line(history, state.tests || !ending ? state.tests : ending->tests) +
         bill.line() + printable_lines(landing::account_of(history, landing)) +
         ((landing.stage() == LandingStage::landed ||
           landing.stage() == LandingStage::awaiting_merge) &&
                  state.position < start
              ? "That was earlier, and nothing has changed now.\n"
              : "");
}

}  // namespace

std::string summary_of(Workspace& workspace, const Followed& followed) {
  if (followed.landings.empty() && followed.agent)
    return '\n' + worker_summary(workspace, *followed.agent);
  std::string text;
  for (const auto& id : followed.landings)
    text += '\n' + landing_summary(workspace, id, followed.start);
  return text;
}

JsonObject json_of(Workspace& workspace, const Followed& followed) {
  JsonObject json;
  if (const auto& agent = followed.agent) {
    const auto fleet = mesh::fleet_of(mesh::History{workspace.log().read()}, *agent);
    auto results = workspace.call(
        "collect_results",
        object_of({{"fleet_id", fleet}, {"agent_id", agent}, {"verbosity", "full"}}));
    json = object_of({{"fleet_id", fleet}}, std::move(as_object(results.at("results").at(0))));
  }
  if (!followed.landings.empty())
    add_missing_members(json,
                        landing::json_of(mesh::History{workspace.log().read()}, followed.landings));
  set_member(json, "ok", exit_status_of(workspace.log(), followed) == exit_status::success);
  return json;
}

int see_through(Workspace& workspace, const Followed& followed, bool as_json) {
  wait_for_work(workspace, followed, as_json);
  if (as_json) {
    print_json(json_of(workspace, followed));
  } else {
    print(summary_of(workspace, followed));
  }
  while (workspace.executor().has_projection_work()) workspace.executor().project_some();
  return exit_status_of(workspace.log(), followed);
}

}  // namespace meshledger::cli
