#include "landing/discard.hpp"

#include "cli/daily/changes/following.hpp"
#include "cli/output/console.hpp"
#include "landing/results.hpp"
#include "landing/sources.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/landing/landing.hpp"
#include "mesh/revisions/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "workers/testing/target.hpp"

namespace meshledger::cli {
namespace {

class Discarder {
 public:
  explicit Discarder(Workspace& workspace)
      : workspace_{workspace},
        environment_{workspace.worker_settings().environment},
        repository_{workspace.repository().value_or(Repository{})} {}

  void discard(const std::string& word) {
    for (const auto& source : sources_named(word)) {
      if (source.run) {
        discard_run(*source.run);
      } else if (source.agent) {
        discard_worker(*source.agent);
      } else {
        discard_commit(source);
      }
    }
  }

 private:
  std::vector<landing::Source> sources_named(const std::string& word) {
    auto revision = landing::Revision::of({std::filesystem::current_path(), environment_}, word);
    const auto snapshot = workspace_.log().read();
    const mesh::Present present{snapshot};
    const mesh::AddressBook addresses{present, {}, [this] { return repository_; }};
    // An agent's branch stands for the agent, whatever it has on it, unless it was brought back.
    if (const auto name = landing::agent_named_by(word); name != word) {
      const auto agent = addresses.agent(name);
      if (agent && present.has(mesh::keys::agent(*agent)) &&
          !present.has(mesh::keys::discarding(*agent)))
        revision = {.word = word};
    }
    auto sources = landing::sources_named(revision, present, addresses, repository_);
    if (!sources) throw std::invalid_argument{sources.refusal().message};
    // A person's branch may be at an agent's commit, and is still the one that was named.
    if (revision.branch) return {{.commit = revision.commit, .branch = revision.branch}};
    return std::move(*sources);
  }

  /// Returns whether there were any.
  bool withdraw_landings_of(const std::string& source, const std::optional<std::string>& branch) {
    auto landings = mesh::live_landings(mesh::Present{workspace_.log().read()});
    std::erase_if(landings, [&](const mesh::Landing& each) {
      const auto& terms = each.terms;
      const bool is_named =
          branch && terms.branch ? terms.branch == branch : mesh::source_of(terms) == source;
      return !is_named || terms.repository != repository_;
    });
    for (const auto& each : landings) {
      if (const auto refusal =
              landing::withdraw(workspace_.log(), environment_, workspace_.caller(), each.id()))
        throw CommandRefused{refusal->message};
      print(printable_lines(
          fmt::format("Took it out of the queue for {}.{}", each.terms.target,
                      landing::pull_requests_left_by(mesh::History{workspace_.log().read()},
                                                     {&each.id(), 1}))));
    }
    return !landings.empty();
  }

  void discard_run(const RunId& run) {
    withdraw_landings_of(run.str(), std::nullopt);
    if (mesh::status_of(mesh::History{workspace_.log().read()}, run) == FleetStatus::running)
      workspace_.call("cancel_fleet", object_of({{"fleet_id", run}}));
    auto workers = mesh::History{workspace_.log().read()}.all(mesh::keys::members(run));
    std::erase_if(workers, [&](const AgentSpawned& worker) {
      return !landing::has_left_work(workspace_.log(), environment_, here_, worker) ||
             mesh::check_unsettled(mesh::History{workspace_.log().read()}, worker.agent);
    });
    if (workers.empty()) print("The run has no worktree left.\n");
    for (const auto& worker : workers) discard_worker(worker.agent);
  }

  void discard_worker(const AgentId& agent) {
    const auto work = mesh::last_worktree_of(mesh::History{workspace_.log().read()}, agent);
    withdraw_landings_of(agent.str(), work ? std::optional{work->branch} : std::nullopt);
    if (!mesh::last_ending_of(mesh::History{workspace_.log().read()}, agent)) {
      const auto fleet = mesh::fleet_of(mesh::History{workspace_.log().read()}, agent);
      workspace_.call("cancel_fleet", object_of({{"fleet_id", fleet}, {"agent_id", agent}}));
    }
    report(value_or_throw(
        landing::discard_worker(workspace_.log(), environment_, here_, repository_, agent)));
  }

  void discard_commit(const landing::Source& source) {
    const auto commit = source.commit.value_or("");
    if (source.branch == workers::target_of(here_, environment_).branch)
      throw CommandRefused{
          fmt::format("{} is the target, which is never discarded", source.branch.value_or(""))};
    const bool was_queued = withdraw_landings_of(commit, source.branch);
    if (!source.branch && !was_queued)
      throw CommandRefused{
          "that is no local branch, and is in no queue, so there is nothing to discard"};
    if (!source.branch) return;
    report(value_or_throw(landing::discard_branch(
        workspace_.log(), environment_, here_,
        {.repository = repository_, .branch = *source.branch, .commit = commit})));
  }

  static void report(const WorkDiscarded& discarded) {
    print(printable_lines(fmt::format(
        "Discarded {0}{1}. To get it back:\n  git branch {0} {2}", discarded.branch,
        discarded.agent ? " and its worktree. Only files that git ignores are gone for good" : "",
        discarded.commit)));
  }

  Workspace& workspace_;
  const Environment& environment_;
  Repository repository_;
  Path here_ = landing::lasting_checkout_of(std::filesystem::current_path());
};

int run_discard(const CliArguments& args) {
  args.settings.require_operator("discard work");
  Workspace workspace{args.settings, Workspace::IfAbsent::create};
  Discarder{workspace}.discard(args.find("WHAT").value_or(""));
  workspace.dispatcher().advance();
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::discard() {
  return {.name = "discard",
          .summary = "Drop work that is not wanted, in a way that can be undone",
          .details =
              "It stops the work, takes it out of the landing queue, and removes its worktree and "
              "branch. A ref keeps its commits and its uncommitted files.",
          .examples = {"meshledger discard f49e6fca"},
          .parameters = {{.name = "WHAT",
                          .help = "A branch, an agent, a run, or a commit that is in the queue",
                          .takes = Parameter::Takes::exactly_one,
                          .offers = {NameKind::branch, NameKind::agent, NameKind::fleet}}},
          .run = run_discard};
}

}  // namespace meshledger::cli
