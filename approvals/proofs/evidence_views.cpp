#include "approvals/proofs/evidence_views.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "mesh/messages/signatures.hpp"
#include "platform/crypto/passkey.hpp"
#include "platform/crypto/ssh/public_key.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/time_text.hpp"
#include "schema/json/test_results.hpp"

namespace meshledger::approvals {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string moment_of(const Event& event) { return in_utc(event.happened_at()); }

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
  return fmt::format("{}:\n{}", label, printable_lines(text.content(), quotation_margin));
}

std::string describe_terms(const CouncilOpened& terms, const AgentLabels& labels,
                           const TimeWriter& when) {
  auto text = fmt::format("Terms: a quorum of {}", terms.quorum);
  if (!terms.required_signoffs.empty())
    text += fmt::format("; {} must approve", shown_names(terms.required_signoffs, labels));
  if (terms.deadline) text += fmt::format("; voting ends at {}", when(*terms.deadline));
  if (terms.silence_policy == SilencePolicy::approve)
    text += "; a voter who is silent until then counts as approving";
  if (terms.require_authenticated) text += "; only signed ballots are accepted";
  return printable_lines(text);
}

/// An SSH key is known by its fingerprint, and may be far longer than a line.
std::string shown_key(const Seal& seal) {
  const auto& key = seal.key;
  if (passkey::is_key(key.view())) return key.text() + ", a passkey that verified its user";
  if (!ssh::is_key(key.view())) return key.text();
  return ssh::fingerprint_of(key.view()) + (key.shows_presence(seal.signature) ? ", touched" : "");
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

std::string signed_or_not(const Event& event, const MailSignatures& signatures) {
  const auto* signature = signature_on(event, signatures);
  if (signature == nullptr)
    return fmt::format("NOT SIGNED, only {}", name_of(event.actor.assurance));
  return fmt::format("signed {} the key {}",
                     signature->delegation ? "by a stream's ticket from" : "with",
                     mesh::agents_key(*signature).text());
}

std::string describe_responses(const CouncilEvidence& evidence, const MailSignatures& signatures) {
  Rows rows;
  for (const auto& event : evidence.events) {
    const auto add = [&](const AgentId& agent, std::string action) {
      rows.push_back(
          {"", agent.str(), std::move(action), moment_of(event), signed_or_not(event, signatures)});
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

}  // namespace

std::string in_utc(Time time) { return format_time(time) + " UTC"; }

std::string short_commit(std::string_view id) {
  constexpr std::size_t digits = 12;
  return first_characters(id, digits);
}

std::string describe_quorum(const CouncilOpened& terms) {
  std::vector<AgentId> voters;
  std::ranges::transform(terms.voters, std::back_inserter(voters), &Voter::agent);
  const auto& required = terms.required_signoffs;
  if (terms.quorum == voters.size()) return fmt::format("{}", fmt::join(voters, " and "));
  if (terms.quorum <= required.size()) return fmt::format("{}", fmt::join(required, " and "));
  auto text = fmt::format("{} of {}", terms.quorum, fmt::join(voters, ", "));
  if (!required.empty()) text += fmt::format(", including {}", fmt::join(required, " and "));
  return text;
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

std::string describe_proposal(const CouncilEvidence& evidence, const AgentLabels& labels,
                              const TimeWriter& when) {
  const auto& sent = evidence.events.front();
  const auto& message = evidence.message();
  auto text = printable_lines(
      fmt::format("{} {}", evidence.council ? "Council" : "Message", message.message));
  text +=
      printable(fmt::format("{} by {} ({}) to {} at {}", evidence.council ? "Proposed" : "Sent",
                            shown_name(message.sender, labels), name_of(sent.actor.assurance),
                            shown_names(message.recipients, labels), when(sent.happened_at()))) +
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
  return text + describe_terms(terms, labels, when);
}

std::string describe_votes(const CouncilEvidence& evidence, const mesh::Council& council,
                           const AgentLabels& labels, const TimeWriter& when) {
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
    row.push_back(when(event.happened_at()));
    row.push_back(ballot.seal ? fmt::format("signed, as a {}, with the key {}",
                                            noun_for(event.actor.kind), shown_key(*ballot.seal))
                              : fmt::format("NOT SIGNED, only {}", name_of(event.actor.assurance)));
    if (ballot.note)
      notes += quoted("Note of " + printable(shown_name(voter, labels)), *ballot.note);
  }
  return "Votes:\n" + columns(rows) + notes;
}

std::string describe_in_full(const CouncilEvidence& evidence, const MailSignatures& signatures) {
  auto text = describe_proposal(evidence, {});
  // Of any other sender, the heading has said that its name is only asserted or imported.
  if (const auto& sent = evidence.events.front(); sent.actor.is_authenticated())
    text += fmt::format("Sending: {}\n", signed_or_not(sent, signatures));
  if (const auto& council = evidence.council)
    text += describe_votes(evidence, *council, {}) + describe_outcome(evidence, *council);
  return text + describe_responses(evidence, signatures);
}

std::string describe_review(const CouncilEvidence& evidence, const TimeWriter& when) {
  const auto& council = evidence.council;
  if (!council || !council->terms.change) return "";
  std::string text;
  for (const auto& seat : council->terms.voters) {
    const auto review =
        printable(fmt::format("Review of {} by agent {}", describe(*council->terms.change),
                              short_form(seat.agent.str())));
    if (!council->votes.contains(seat.agent)) {
      text += review + ": no vote\n";
      continue;
    }
    const auto& event = evidence.last_ballot_of(seat.agent);
    const auto& ballot = std::get<BallotCast>(event.body);
    text +=
        fmt::format("{}: {} at {}, {}\n", review, ballot.vote.approve ? "approved" : "DECLINED",
                    when(event.happened_at()),
                    ballot.seal ? "signed with the key " + ballot.seal->key.text() : "NOT SIGNED");
    if (ballot.note) text += quoted("Findings", *ballot.note);
  }
  return text;
}

void add_tests(JsonArray& tests, const TestsRan& run) {
  for (auto& test : json_of_tests(run)) {
    tests.emplace_back(object_of({{"sandbox", run.sandbox}, {"public_key", run.seal.key.hex()}},
                                 std::move(as_object(test))));
  }
}

JsonObject json_of(const Change& change) {
  return object_of({{"commit", change.commit},
                    {"base", change.base},
                    {"commits", change.commits},
                    {"tree", change.tree},
                    {"patch_sha256", change.patch.hex()}});
}

}  // namespace meshledger::approvals
