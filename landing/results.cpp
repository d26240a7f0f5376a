#include "landing/results.hpp"

#include "approvals/proofs/evidence_views.hpp"
#include "landing/codes.hpp"
#include "landing/moves.hpp"
#include "mesh/councils/council.hpp"
#include "mesh/testing/rules.hpp"
#include "schema/json/test_results.hpp"

namespace meshledger::landing {
namespace {

std::string approval_wanted(const mesh::History& history, const mesh::Landing& landing) {
  const auto id = landing.state.council.value_or(MessageId{});
  const auto council = mesh::Council::load(history, id);
  if (!council) return "";
  return fmt::format(
      "waits for the approval of {0}, and {2} when the last ballot arrives:\n"
      "  meshledger approve {1}\n  meshledger decline {1} --note TEXT",
      approvals::describe_quorum(council->terms), short_form(id.str()),
      landing.terms.opens_pull_request ? "gets its pull request" : "lands");
}

std::string warning_if_unchecked(const mesh::Landing& landing) {
  if (landing.state.code != codes::unchecked.name) return "";
  return fmt::format(
      " Nothing was checked: {} has neither tests nor a policy. `meshledger init` proposes tests.",
      landing.terms.target);
}

std::string arrival_of(const mesh::Landing& landing) {
  const auto& [terms, state] = landing;
  const auto commit = approvals::short_commit(state.result.value_or(""));
  if (terms.opens_pull_request) {
    return fmt::format("was merged, and landed on the remote's {} as {}.{}", terms.target, commit,
                       warning_if_unchecked(landing));
  }
  return fmt::format("landed on {} as {}{}.{}", terms.target, commit,
                     terms.pushes && has_succeeded(landing) ? ", and was pushed" : "",
                     warning_if_unchecked(landing));
}

std::string merge_wanted(const mesh::Landing& landing) {
  return fmt::format(
      "has a pull request into {}:\n  {}\nOnce that is merged, `meshledger sync` records it as "
      "landed.{}",
      landing.terms.target, landing.state.pull_request.value_or(""), warning_if_unchecked(landing));
}

std::string_view kind_of_source(const LandingQueued& terms) {
  if (terms.agent) return "The work of agent";
  if (terms.run) return "The work of run";
  return terms.branch ? "The branch" : "The commit";
}

std::string predicate_of(const mesh::History& history, const mesh::Landing& landing) {
  switch (landing.stage()) {
    case LandingStage::queued:
    case LandingStage::moving:
      return fmt::format("is in the queue for {}.", landing.terms.target);
    case LandingStage::awaiting_work:
      return landing.state.code ? "has gone back to its author." : "waits for its work to be done.";
    case LandingStage::awaiting_review:
      return "waits for the reviewers that the policy asks for.";
    case LandingStage::awaiting_approval:
      return approval_wanted(history, landing);
    case LandingStage::awaiting_merge:
      return merge_wanted(landing);
    case LandingStage::landed:
      return arrival_of(landing);
    case LandingStage::refused:
      return "was refused:";
    case LandingStage::unjudged:
      return "could not be judged:";
    case LandingStage::withdrawn:
      break;
  }
  return "was withdrawn.";
}

JsonObject entry_of(const mesh::History& history, const mesh::Landing& landing) {
  const auto& state = landing.state;
  std::vector<AgentId> agents;
  agents.reserve(state.authors.size());
  for (const auto& author : state.authors) agents.push_back(author.agent);
  const auto run = state.tests ? history.last(mesh::keys::test_run(*state.tests)) : std::nullopt;
  return object_of(
      {{"landing_id", landing.id()},
       {"what", landing.terms.branch.value_or(mesh::source_of(landing.terms))},
       {"target", landing.terms.target},
       {"status", landing.stage()},
       {"code", state.code},
       {"message", account_of(history, landing)},
       {"onto", state.onto},
       {"commit", landing.stage() == LandingStage::landed ? state.result : std::nullopt},
       {"pull_request", state.pull_request},
       {"agent_ids", agents},
       {"council_id", state.council},
       {"tests", run ? json_of_tests(*run) : JsonArray()}});
}

}  // namespace

std::string account_of(const mesh::History& history, const mesh::Landing& landing) {
  auto text = fmt::format("{} {} {}", kind_of_source(landing.terms), name_of_source(landing.terms),
                          predicate_of(history, landing));
  if (const auto& note = landing.state.note)
    text += (text.ends_with(':') ? " " : "\n") + trimmed(note->content());
  return text;
}

std::string pull_requests_left_by(const mesh::History& history, std::span<const LandingId> ids) {
  std::string text;
  for (const auto& id : ids) {
    if (const auto address = mesh::Landing::known(history, id).state.pull_request)
      text +=
          fmt::format(" Its pull request {} is still open, unless you have closed it.", *address);
  }
  return text;
}

bool has_succeeded(const mesh::Landing& landing) {
  if (landing.stage() == LandingStage::awaiting_merge) return true;
  return landing.stage() == LandingStage::landed && landing.state.code != codes::not_pushed.name;
}

JsonObject json_of(const mesh::History& history, std::span<const LandingId> ids) {
  JsonArray entries;
  bool is_ok = true;
  for (const auto& id : ids) {
    const auto landing = mesh::Landing::known(history, id, Reading::with_text);
    is_ok = is_ok && has_succeeded(landing);
    entries.emplace_back(entry_of(history, landing));
  }
  return object_of({{"ok", is_ok}, {"landings", std::move(entries)}});
}

}  // namespace meshledger::landing
