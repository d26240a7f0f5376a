#include "approvals/proofs/evidence_views.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "platform/formats/terminal.hpp"
#include "platform/formats/time_text.hpp"
#include "schema/json/event_json.hpp"

namespace meshledger::approvals {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string moment_of(const Event& event) { return format_time(event.happened_at()) + " UTC"; }

std::string shown_name(const AgentId& agent, const AgentLabels& labels) {
  const auto found = labels.find(agent);
  return found == labels.end() ? agent.str() : found->second;
}

std::string shown_names(const std::vector<AgentId>& agents, const AgentLabels& labels) {
  std::vector<std::string> shown;
  shown.reserve(agents.size());
  for (const auto& agent : agents) shown.push_back(shown_name(agent, labels));
  return fmt::to_string(fmt::join(shown, ", "));
}

std::string_view noun_for(ActorKind kind) {
  return kind == ActorKind::joined ? "joined agent" : name_of(kind);
}

/// The text gets a margin, so that none of its lines can be mistaken for the program's own.
std::string quoted(std::string_view label, const Text& text) {
  if (!text.detached())
    return fmt::format("{}: not included; its salted SHA-256 is {}\n", label, text.digest().hex());
  return fmt::format("{}:\n{}", label, printable_lines(text.content(), "  | "));
}

std::string describe_terms(const CouncilOpened& terms, const AgentLabels& labels) {
  auto text = fmt::format("Terms: a quorum of {}", terms.quorum);
  if (!terms.required_signoffs.empty())
    text += fmt::format("; {} must approve", shown_names(terms.required_signoffs, labels));
  if (terms.deadline) text += fmt::format("; voting ends at {} UTC", format_time(*terms.deadline));
  if (terms.silence_policy == SilencePolicy::approve)
    text += "; a voter who is silent until then counts as approving";
  if (terms.require_authenticated) text += "; only signed ballots are accepted";
  return printable_lines(text);
}

std::string describe_outcome(const CouncilEvidence& evidence, const mesh::Council& council) {
  if (!council.resolution)
    return "Outcome: NONE. The proof does not show the vote's end, so later ballots may be left "
           "out.\n";
  const auto& resolved = *std::ranges::find_if(evidence.events, [](const Event& event) {
    return std::holds_alternative<CouncilResolved>(event.body);
  });
  const auto tally = council.tally(resolved.time);
  const bool is_by_silence =
      tally.status == CouncilStatus::ratified && tally.approving.weight < council.terms.quorum;
  return fmt::format("Outcome: {}{} at {}, with a weight of {} for, {} against and {} silent.\n",
                     name_of(tally.status), is_by_silence ? " BY SILENCE" : "", moment_of(resolved),
                     tally.approving.weight, tally.declining.weight, tally.pending.weight);
}

std::string describe_responses(const CouncilEvidence& evidence) {
  Rows rows;
  for (const auto& event : evidence.events) {
    const auto add = [&](const AgentId& agent, std::string action) {
      rows.push_back({"", agent.str(), std::move(action), moment_of(event),
                      std::string{name_of(event.actor.assurance)}});
    };
    if (const auto* seen = std::get_if<MessageSeen>(&event.body)) add(seen->agent, "saw it");
    if (const auto* ack = std::get_if<MessageAcknowledged>(&event.body))
      add(ack->agent, "acknowledged it");
    if (const auto* receipt = std::get_if<ReceiptWritten>(&event.body))
      add(receipt->agent, fmt::format("left the receipt '{}'", receipt->action));
  }
  if (rows.empty())
    return evidence.council ? "" : "Nobody is shown to have seen or acknowledged it.\n";
  return "Responses:\n" + columns(rows);
}

std::vector<std::string_view> on_signatures(const CouncilEvidence& evidence) {
  if (!evidence.council || evidence.council->signers.empty()) return {};
  return {"that the holder of each key above voted that way on this text, proposer and change"};
}

std::vector<std::string_view> on_the_key_holder(const CouncilEvidence& evidence) {
  if (!evidence.council) return {"everything: who sent and received the text, and when"};
  return {"every time, the terms, whose name goes with which key, and who is a person",
          "every vote that is not signed, and every other response",
          "that the result counted each voter's last ballot"};
}

std::vector<std::string_view> not_shown(const CouncilEvidence& evidence) {
  std::vector<std::string_view> doubts{"that no sighting, acknowledgement or receipt was left out",
                                       "that a name marked asserted or imported is true"};
  if (evidence.council) doubts.emplace_back("that no later council decided otherwise");
  return doubts;
}

std::string list_of(std::string_view heading, const std::vector<std::string_view>& items) {
  return items.empty() ? "" : fmt::format("{}:\n  {}\n", heading, fmt::join(items, "\n  "));
}

}  // namespace

std::string short_commit(std::string_view id) {
  constexpr std::size_t digits = 12;
  return first_characters(id, digits);
}

std::string describe(const Change& change) {
  if (change.commits == 1) return "commit " + short_commit(change.commit);
  return fmt::format("the {} commits {}..{}", change.commits,
                     short_commit(change.base.value_or("")), short_commit(change.commit));
}

AgentLabels agent_labels(const mesh::History& history, const CouncilOpened& terms) {
  constexpr std::size_t longest_name = 40;
  AgentLabels labels;
  const auto add = [&](const AgentId& agent) {
    const auto add_as = [&](std::string_view name) {
      labels[agent] = fmt::format("{}[{}]", cut(name, longest_name), short_form(agent.str()));
    };
    if (const auto joined = history.last(mesh::keys::joining(agent))) add_as(joined->name);
    if (const auto worker = history.last(mesh::keys::agent(agent))) add_as(worker->role);
  };
  add(terms.proposer);
  for (const auto& voter : terms.voters) add(voter.agent);
  return labels;
}

std::string describe_proposal(const CouncilEvidence& evidence, const AgentLabels& labels) {
  const auto& sent = evidence.events.front();
  const auto& message = evidence.message();
  auto text = printable_lines(
      fmt::format("{} {}", evidence.council ? "Council" : "Message", message.message));
  text += printable(fmt::format("{} by {} ({}) to {} at {}", evidence.council ? "Proposed" : "Sent",
                                shown_name(message.sender, labels), name_of(sent.actor.assurance),
                                shown_names(message.recipients, labels), moment_of(sent))) +
          '\n';
  if (!evidence.council) return text + quoted("Text", message.payload);

  const auto& terms = evidence.council->terms;
  text += quoted("Subject", terms.subject);
  if (!message.payload.detached() || message.payload.content() != terms.subject.content())
    text += quoted("Proposal", message.payload);
  if (const auto& change = terms.change) {
    text += printable_lines("Change: " + describe(*change)) +
            columns({{"", "commit", change->commit},
                     {"", "base", change->base.value_or("none")},
                     {"", "tree", change->tree},
                     {"", "patch", change->patch.hex()}});
  }
  return text + describe_terms(terms, labels);
}

std::string describe_votes(const CouncilEvidence& evidence, const mesh::Council& council,
                           const AgentLabels& labels) {
  Rows rows;
  std::string notes;
  for (const auto& [voter, weight] : council.terms.voters) {
    auto& row = rows.emplace_back(std::vector<std::string>{
        "", shown_name(voter, labels) + (weight ? fmt::format(" (weight {})", *weight) : "")});
    if (!council.votes.contains(voter)) {
      row.emplace_back("silent");
      continue;
    }
    const auto& event = evidence.last_ballot_of(voter);
    const auto& ballot = std::get<BallotCast>(event.body);
    row.push_back(fmt::format("{}{}", ballot.vote.approve ? "approved" : "declined",
                              ballot.vote.sequence > 0 ? " (re-cast)" : ""));
    row.push_back(moment_of(event));
    row.push_back(ballot.seal ? fmt::format("signed, as a {}, with the key {}",
                                            noun_for(event.actor.kind), ballot.seal->key.text())
                              : fmt::format("NOT SIGNED, only {}", name_of(event.actor.assurance)));
    if (ballot.note)
      notes += quoted("Note of " + printable(shown_name(voter, labels)), *ballot.note);
  }
  return "Votes:\n" + columns(rows) + notes;
}

std::string text_of(const Proven& proven) {
  const auto& [checkpoint, evidence] = proven;
  auto text = printable_lines(
      fmt::format("The proof is valid. It has {} of the {} in ledger {}.", evidence.events.size(),
                  counted(checkpoint.end.index, "event"), checkpoint.ledger()));
  text += '\n' + describe_proposal(evidence, {});
  if (const auto& council = evidence.council)
    text += describe_votes(evidence, *council, {}) + describe_outcome(evidence, *council);
  return text + describe_responses(evidence) + '\n' +
         list_of("Proven by the voters' signatures", on_signatures(evidence)) +
         list_of("Rests only on the word of whoever holds the ledger's key",
                 on_the_key_holder(evidence)) +
         list_of("The proof does not show", not_shown(evidence));
}

JsonObject json_of(const Proven& proven) {
  const auto& [checkpoint, evidence] = proven;
  auto json = object_of({{"ok", true},
                         {"ledger_id", checkpoint.ledger()},
                         {"checkpoint_events", checkpoint.end.index},
                         {"message_id", evidence.message().message}});
  if (const auto& council = evidence.council) {
    JsonArray votes;
    for (const auto& [voter, approve, sequence] : council->counted()) {
      const auto& event = evidence.last_ballot_of(voter);
      const auto& seal = std::get<BallotCast>(event.body).seal;
      votes.emplace_back(
          object_of({{"agent_id", voter},
                     {"approve", approve},
                     {"timestamp", event.happened_at()},
                     {"assurance", event.actor.assurance},
                     {"is_machine", event.actor.kind == ActorKind::machine},
                     {"public_key", seal ? std::optional{seal->key.hex()} : std::nullopt}}));
    }
    set_member(json, "status", name_of(council->resolution.value_or(CouncilStatus::open)));
    set_member(json, "votes", std::move(votes));
  }
  JsonArray events;
  for (const auto& event : evidence.events) events.emplace_back(readable_form_of(event));
  return object_of({{"events", std::move(events)},
                    {"proven_by_signatures", on_signatures(evidence)},
                    {"rests_on_key_holder", on_the_key_holder(evidence)},
                    {"not_shown", not_shown(evidence)}},
                   std::move(json));
}

JsonObject json_of(const Change& change) {
  return object_of({{"commit", change.commit},
                    {"base", change.base},
                    {"commits", change.commits},
                    {"tree", change.tree},
                    {"patch_sha256", change.patch.hex()}});
}

}  // namespace meshledger::approvals
