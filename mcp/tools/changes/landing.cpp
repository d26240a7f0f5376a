#include "approvals/proofs/evidence_views.hpp"
#include "landing/land_command.hpp"
#include "landing/results.hpp"
#include "landing/sources.hpp"
#include "mcp/executor/tool.hpp"
#include "mesh/landing/rules.hpp"
#include "mesh/revisions/rules.hpp"
#include "platform/git/branches.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/supervision/revision.hpp"
#include "workers/testing/target.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

/// What git says of a call of `land`, which is asked before the write lock is taken.
struct LandingSite {
  Path directory;
  workers::Target target;
  std::vector<landing::Revision> revisions;
  /// The commits that earlier landings of those revisions made, and that the target has lost.
  std::set<git::CommitId> lost;
};

/// The landing by which that work arrived on its target.
std::optional<mesh::Landing> arrival_of(const landing::Source& source,
                                        const mesh::History& history) {
  std::optional<mesh::Landing> latest;
  if (const auto move =
          source.agent ? history.last(mesh::keys::landings_by(*source.agent)) : std::nullopt) {
    latest = mesh::Landing::known(history, move->landing);
  } else if (const auto terms = history.last(mesh::keys::landings_of(
                 source.run ? source.run->str() : source.commit.value_or("")))) {
    latest = mesh::Landing::of(history, *terms);
  }
  return latest && latest->stage() == LandingStage::landed ? latest : std::nullopt;
}

std::set<git::CommitId> results_of(const landing::Revision& revision, const Services& services) {
  const auto repository = services.repository().value_or(Repository{});
  const auto snapshot = services.log.read();
  const mesh::Present present{snapshot};
  const auto sources =
      landing::sources_named(revision, present, services.address_book(present, {}), repository);
  std::set<git::CommitId> results;
  if (!sources) return results;
  for (const auto& source : *sources) {
    // What a pull request has brought is in the remote's target, and need not be in the local one.
    if (const auto arrival = arrival_of(source, present);
        arrival && !arrival->terms.opens_pull_request)
      results.insert(arrival->state.result.value_or(""));
  }
  return results;
}

LandingSite site_of(const Services& services, const Arguments& args) {
  const auto& environment = services.worker_settings.environment;
  const git::Refs refs{services.directory, environment};
  std::vector<landing::Revision> revisions;
  std::set<git::CommitId> results;
  for (auto& word : args.list<std::string>("what")) {
    revisions.push_back(landing::Revision::of(refs, std::move(word)));
    results.merge(results_of(revisions.back(), services));
  }

  // The tip is read after the log. Otherwise what landed in between would seem to be lost.
  auto target = workers::target_of(services.directory, environment);
  auto directory = landing::lasting_checkout_of(services.directory);
  const git::Git git{directory, environment, run_to_end};
  std::erase_if(results, [&](const git::CommitId& result) {
    return git::descends_from(git, target.tip, result);
  });
  return {.directory = std::move(directory),
          .target = std::move(target),
          .revisions = std::move(revisions),
          .lost = std::move(results)};
}

/// Asking again for what has landed is no fault, as long as "landed" is a true and whole answer.
Outcome<LandingId> repeat(const mesh::Landing& arrival, const LandingQueued& terms, bool is_lost) {
  const auto result = approvals::short_commit(arrival.state.result.value_or(""));
  if (is_lost) {
    return refuse(Refusal::wrong_status,
                  "that landed as {}, which {} no longer has; `meshledger {}` lands it again",
                  result, terms.target, landing::land_command(terms, result));
  }
  const bool is_on_remote = arrival.terms.reaches_remote() && landing::has_succeeded(arrival);
  if (!terms.reaches_remote() || is_on_remote || (terms.pushes && arrival.terms.pushes))
    return arrival.id();
  if (terms.opens_pull_request) {
    return refuse(Refusal::wrong_status,
                  "that has landed already, on your own {}; `meshledger {}` opens a pull "
                  "request for all that the remote lacks",
                  terms.target, landing::land_command(terms, terms.target));
  }
  return refuse(Refusal::wrong_status,
                "that has landed already, as {}, and was not pushed; push {} with git", result,
                terms.target);
}

LandingQueued terms_for(const landing::Source& source, const LandingSite& site, const Call& call,
                        const Repository& repository) {
  return {.landing = LandingId::fresh(),
          .repository = repository,
          .target = site.target.branch,
          .host = workers::host_of(call.services.log),
          .directory = site.directory.string(),
          .commit = source.commit,
          .branch = source.branch,
          .agent = source.agent,
          .run = source.run,
          .message = call.arguments.find<Text>("message"),
          .pushes = call.arguments.find<bool>("push").value_or(false),
          .accepts_flagged = call.arguments.find<bool>("accept_flagged").value_or(false),
          .opens_pull_request = call.arguments.find<bool>("pull_request").value_or(false)};
}

/// Adds its event, unless the work has landed or is in the queue, and returns the landing's id.
Outcome<LandingId> enqueue(const landing::Source& source, const LandingQueued& terms,
                           const LandingSite& site, const mesh::RuleContext& context,
                           std::vector<Body>& events) {
  if (const auto arrival = arrival_of(source, context.history)) {
    const bool is_lost = site.lost.contains(arrival->state.result.value_or(""));
    if (!is_lost || !source.commit) return repeat(*arrival, terms, is_lost);
  }
  const auto decision = mesh::decide(context, mesh::QueueLanding{terms});
  if (!decision) return decision.refusal();
  if (!decision->empty()) {
    events.emplace_back(terms);
    return terms.landing;
  }
  const auto earlier =
      context.history.known(mesh::keys::landings_of(mesh::source_of(terms)), Reading::with_text);
  const bool asks_more =
      (terms.pushes && !earlier.pushes) ||
      (terms.opens_pull_request && !earlier.opens_pull_request) ||
      (terms.accepts_flagged && !earlier.accepts_flagged) ||
      (terms.message && terms.message->content() != earlier.message.value_or(Text{}).content());
  if (!asks_more) return earlier.landing;
  return refuse(Refusal::wrong_status,
                "that is in the queue already, with other options; leave them out to wait for it");
}

Decision queue_landings(const LandingSite& site, Call& call, const mesh::CommandContext& context) {
  const auto repository = call.checkout(context.history);
  if (!repository) return repository.refusal();
  const auto addresses = call.services.address_book(context.present, call.caller);
  std::vector<Body> events;
  std::set<std::string> met;
  for (const auto& revision : site.revisions) {
    const auto sources = landing::sources_named(revision, context.history, addresses,
                                                repository->value_or(Repository{}));
    if (!sources) return sources.refusal();
    for (const auto& source : *sources) {
      const auto terms = terms_for(source, site, call, repository->value_or(Repository{}));
      if (!met.insert(mesh::source_of(terms)).second) continue;
      const auto id = enqueue(source, terms, site, context, events);
      if (!id) return id.refusal();
      call.found_ids.push_back(id->str());
    }
  }
  return call.dispatching(std::move(events));
}

Result await_landings(const Call& call, const mesh::Accepted& accepted) {
  std::vector<LandingId> ids(call.found_ids.begin(), call.found_ids.end());
  // A call that is repeated with its idempotency key is not decided again.
  if (ids.empty()) {
    for (const auto* terms : accepted.all<LandingQueued>()) ids.push_back(terms->landing);
  }
  const auto until = [ids](const mesh::History& history) {
    return Wait::over_if(std::ranges::all_of(ids, [&](const LandingId& id) {
      const auto landing = mesh::Landing::known(history, id);
      return landing.is_handed_over() || landing.stage() == LandingStage::awaiting_approval;
    }));
  };
  return Wait{.until = until,
              .longest = call.arguments.find<Duration>("wait_ms").value_or(Duration{}),
              .activity = "Landing",
              .answer = [&log = call.services.log, ids] {
                return landing::json_of(mesh::History{log.read()}, ids);
              }};
}

Tool land() {
  const auto prepare = [](const Services& services, const Arguments& args) -> Command::Decide {
    try {
      return std::bind_front(queue_landings, site_of(services, args));
    } catch (const NewerLedger&) {
      throw;
    } catch (const std::exception& fault) {
      return [refusal = refuse(Refusal::invalid_argument, "{}", fault.what())](auto&...) {
        return Decision{refusal};
      };
    }
  };
  return {
      .name = "land",
      .toolsets = {Toolset::changes, Toolset::fleets},
      .description =
          "Queue changes to be merged onto the target, tested, approved as its policy asks, and "
          "landed. Call again to see how they stand.",
      .input = object(
          {required("what", list_of(identifier(), 1, limits::landings_per_call),
                    "Branches, commits, agents or runs."),
           optional("message", words(limits::payload_bytes), "The commit's message."),
           optional("push", boolean(), "Push the target afterwards."),
           optional("pull_request", boolean(),
                    "Open a pull request in place of moving the target."),
           optional("accept_flagged", boolean(), "The user has read its edits to tests and CI."),
           optional("wait_ms", integer(0, limits::longest_wait.count()),
                    "How long to wait for them to land or to need a person.")}),
      .handler = Command{.prepare = prepare, .answer = await_landings},
      .is_idempotent = true,
      .is_open_world = true,
      .may_wait = true,
  };
}

Tool revise_agent() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) -> Decision {
    const auto agent = call.arguments.get<AgentId>("agent_id");
    if (!context.history.has(mesh::keys::tries(agent)))
      return refuse(Refusal::unknown_agent, "there is no worker {}; see fleet_status", agent);
    auto attempt = workers::next_attempt_of(context.history, agent, call.services.worker_settings);
    attempt.requester = call.caller.worker();
    const auto decision =
        mesh::decide(context, mesh::Revise{.revision = {.agent = agent,
                                                        .cause = RevisionCause::requested,
                                                        .note = call.arguments.get<Text>("text")},
                                           .attempt = attempt});
    if (!decision) return decision.refusal();
    if (!workers::is_here(call.services.log, attempt.host))
      return refuse(Refusal::not_allowed, "its worktree is on the machine {}; revise it there",
                    attempt.host);
    return call.dispatching(decision);
  };
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    const auto& agent = accepted.first<RevisionRequested>().agent;
    return object_of({{"ok", true},
                      {"agent_id", agent},
                      {"fleet_id", accepted.after.history.known(mesh::keys::agent(agent)).fleet}});
  };
  return {
      .name = "revise_agent",
      .toolsets = {Toolset::changes, Toolset::fleets},
      .description =
          "Have an ended worker go on in its worktree and session. Read its work with "
          "collect_results.",
      .input = object({required("agent_id", agent_reference(), "The worker."),
                       required("text", words(limits::payload_bytes), "What it is to change.")}),
      .handler = Command{.decide = decide, .answer = answer},
      .is_open_world = true,
  };
}

}  // namespace

std::vector<Tool> landing_tools() { return {land(), revise_agent()}; }

}  // namespace meshledger::mcp
