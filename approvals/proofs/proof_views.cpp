#include "approvals/proofs/proof_views.hpp"

#include <fmt/ranges.h>

#include "approvals/proofs/evidence_views.hpp"
#include "mesh/councils/ballots.hpp"
#include "mesh/messages/signatures.hpp"
#include "platform/crypto/passkey.hpp"
#include "platform/crypto/ssh/public_key.hpp"
#include "platform/crypto/ssh/signature.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/time_text.hpp"
#include "schema/json/event_json.hpp"
#include "schema/json/test_results.hpp"

namespace meshledger::approvals {
namespace {

using Statements = std::vector<std::string_view>;

const mesh::Council* council_in(const Proven& proven) {
  return proven.evidence && proven.evidence->council ? &*proven.evidence->council : nullptr;
}

bool has_signed_mail(const Proven& proven) { return !proven.mail_signatures.empty(); }

Statements on_signatures(const Proven& proven) {
  Statements statements;
  if (const auto* council = council_in(proven);
      (council != nullptr && !council->signers.empty()) || !proven.reviews.empty())
    statements.emplace_back(
        "that the holder of each key above voted that way on this text, proposer and change");
  if (has_signed_mail(proven))
    statements.emplace_back(
        "that each signed sending or response is its key holder's, about this text");
  if (!proven.test_runs.empty())
    statements.emplace_back("that the holder of each test run's key reported those results");
  return statements;
}

Statements on_the_key_holder(const Proven& proven) {
  Statements statements;
  if (council_in(proven) != nullptr) {
    statements = {"every time, the terms, whose name goes with which key, and who is a person",
                  "every vote and every other response that is not signed",
                  "that the result counted each voter's last ballot"};
  } else if (has_signed_mail(proven)) {
    statements = {"every time, and whose name goes with which key",
                  "a sending or a response that is not signed"};
  } else if (proven.evidence) {
    statements = {"everything: who sent and received the text, and when"};
  }
  if (!proven.test_runs.empty())
    statements.emplace_back("when the tests ran, and that a run with the ledger's key ran at all");
  if (!proven.reviews.empty())
    statements.emplace_back("that each reviewer was an agent of its own, and not the author");
  if (!proven.landings.empty())
    statements.emplace_back("everything about the landings: which commits came in together");
  return statements;
}

Statements not_shown(const Proven& proven) {
  Statements doubts;
  if (proven.evidence) {
    doubts = {"that no sighting, acknowledgement or receipt was left out",
              "that a name marked asserted or imported is true"};
  }
  if (has_signed_mail(proven))
    doubts.emplace_back("that an agent read or understood what its program was handed");
  if (council_in(proven) != nullptr) doubts.emplace_back("that no later council decided otherwise");
  if (!proven.test_runs.empty()) {
    doubts.emplace_back("that no other run of the same tests failed");
    doubts.emplace_back("that the commands were the project's, which `meshledger gate` checks");
  }
  if (!proven.reviews.empty()) doubts.emplace_back("that no other reviewer declined");
  return doubts;
}

std::string list_of(std::string_view heading, const Statements& items) {
  return items.empty() ? "" : fmt::format("{}:\n  {}\n", heading, fmt::join(items, "\n  "));
}

std::size_t count_events(const Proven& proven) {
  std::size_t count =
      proven.test_runs.size() + proven.landings.size() + proven.mail_signatures.size();
  if (proven.evidence) count += proven.evidence->events.size();
  for (const auto& review : proven.reviews) count += review.events.size();
  return count;
}

std::string describe_test_runs(const Proven& proven) {
  std::string text;
  for (const auto& run : proven.test_runs) {
    text += printable_lines(
        fmt::format("Tests on commit {}, tree {}, at {} UTC:", short_commit(run.commit),
                    short_commit(run.tree), format_time(run.time)));
    text += fmt::format("  {}\n  signed with {}\n", meshledger::describe(run),
                        run.seal.key == proven.key
                            ? "the ledger's key"
                            : run.seal.key.text() + ", which is NOT the ledger's key");
  }
  return text;
}

std::string describe_landings(const Proven& proven) {
  std::string text;
  for (const auto& move : proven.landings) {
    text += printable(fmt::format(
                "Landing {} {} its target from {} to {} at {} UTC.", short_form(move.landing.str()),
                move.stage == LandingStage::landed ? "had moved" : "was about to move",
                short_commit(move.onto.value_or("")), short_commit(move.result.value_or("")),
                format_time(move.time))) +
            '\n';
  }
  return text;
}

/// What `ssh-keygen -Y verify` needs. Nothing unless an SSH key signed the ballot.
std::optional<JsonObject> ssh_ballot_of(const LedgerId& ledger, const CouncilOpened& terms,
                                        const BallotCast& ballot) {
  const auto& seal = ballot.seal;
  if (!seal || !ssh::is_key(seal->key.view())) return std::nullopt;
  return object_of({{"key", seal->key.text()},
                    {"statement", mesh::ballot_statement(ledger, terms, ballot, seal->key)},
                    {"signature", ssh::armour_of(seal->signature)}});
}

/// What a WebAuthn library needs. Nothing unless a passkey signed the ballot.
std::optional<JsonObject> passkey_ballot_of(const LedgerId& ledger, const CouncilOpened& terms,
                                            const BallotCast& ballot) {
  const auto& seal = ballot.seal;
  const auto assertion = seal ? passkey::Assertion::of(seal->signature) : std::nullopt;
  if (!seal || !assertion) return std::nullopt;
  return object_of({{"key", seal->key.text()},
                    {"statement", mesh::ballot_statement(ledger, terms, ballot, seal->key)},
                    {"authenticator_data", to_base64(assertion->authenticator_data)},
                    {"client_data", to_base64(assertion->client_data)},
                    {"signature", to_base64(assertion->signature)}});
}

JsonObject with_votes(JsonObject json, const LedgerId& ledger, const CouncilEvidence& evidence) {
  set_member(json, "message_id", to_json(evidence.message().message));
  const auto& council = evidence.council;
  if (!council) return json;
  JsonArray votes;
  for (const auto& [voter, approve, sequence] : council->counted()) {
    const auto& event = evidence.last_ballot_of(voter);
    const auto& ballot = std::get<BallotCast>(event.body);
    const auto& seal = ballot.seal;
    votes.emplace_back(
        object_of({{"agent_id", voter},
                   {"approve", approve},
                   {"timestamp", event.happened_at()},
                   {"assurance", event.actor.assurance},
                   {"is_machine", event.actor.kind == ActorKind::machine},
                   {"public_key", seal ? std::optional{seal->key.hex()} : std::nullopt},
                   {"ssh", ssh_ballot_of(ledger, council->terms, ballot)},
                   {"passkey", passkey_ballot_of(ledger, council->terms, ballot)}}));
  }
  set_member(json, "status", name_of(council->resolution.value_or(CouncilStatus::open)));
  set_member(json, "votes", std::move(votes));
  return json;
}

JsonArray signed_mail_in(const Proven& proven) {
  JsonArray mail;
  if (!proven.evidence) return mail;
  for (const auto& event : proven.evidence->events) {
    const auto* signature = signature_on(event, proven.mail_signatures);
    if (signature == nullptr) continue;
    mail.emplace_back(object_of({{"position", event.position.index},
                                 {"kind", kind_of(event.body)},
                                 {"agent_id", signature->agent},
                                 {"public_key", mesh::agents_key(*signature).hex()},
                                 {"by_ticket", signature->delegation.has_value()}}));
  }
  return mail;
}

JsonObject with_checks(JsonObject json, const Proven& proven) {
  JsonArray tests;
  for (const auto& run : proven.test_runs) add_tests(tests, run);
  JsonArray reviews;
  for (const auto& review : proven.reviews) {
    const auto* change = review.change();
    auto entry =
        object_of({{"change", change != nullptr ? std::optional{approvals::json_of(*change)}
                                                : std::nullopt}});
    reviews.emplace_back(with_votes(std::move(entry), proven.checkpoint.ledger(), review));
  }
  JsonArray landings;
  for (const auto& move : proven.landings) {
    landings.emplace_back(object_of({{"landing_id", move.landing},
                                     {"stage", move.stage},
                                     {"onto", move.onto},
                                     {"result", move.result},
                                     {"timestamp", move.time}}));
  }
  return object_of({{"tests", std::move(tests)},
                    {"reviews", std::move(reviews)},
                    {"landings", std::move(landings)}},
                   std::move(json));
}

}  // namespace

std::string text_of(const Proven& proven) {
  const auto& checkpoint = proven.checkpoint;
  auto text = printable_lines(
      fmt::format("The proof is valid. It has {} of the {} in ledger {}.", count_events(proven),
                  counted(checkpoint.end.index, "event"), checkpoint.ledger()));
  if (proven.evidence) text += '\n' + describe_in_full(*proven.evidence, proven.mail_signatures);
  std::string reviews;
  for (const auto& review : proven.reviews) reviews += describe_review(review);
  for (const auto& part : {describe_test_runs(proven), reviews, describe_landings(proven)}) {
    if (!part.empty()) text += '\n' + part;
  }
  return text + '\n' +
         list_of(proven.test_runs.empty() && !has_signed_mail(proven)
                     ? "Proven by the voters' signatures"
                     : "Proven by the signatures",
                 on_signatures(proven)) +
         list_of("Rests only on the word of whoever holds the ledger's key",
                 on_the_key_holder(proven)) +
         list_of("The proof does not show", not_shown(proven));
}

JsonObject json_of(const Proven& proven) {
  auto json = object_of({{"ok", true},
                         {"ledger_id", proven.checkpoint.ledger()},
                         {"checkpoint_events", proven.checkpoint.end.index}});
  JsonArray events;
  if (proven.evidence) {
    json = with_votes(std::move(json), proven.checkpoint.ledger(), *proven.evidence);
    for (const auto& event : proven.evidence->events) events.emplace_back(readable_form_of(event));
  }
  return object_of({{"events", std::move(events)},
                    {"signed_mail", signed_mail_in(proven)},
                    {"proven_by_signatures", on_signatures(proven)},
                    {"rests_on_key_holder", on_the_key_holder(proven)},
                    {"not_shown", not_shown(proven)}},
                   with_checks(std::move(json), proven));
}

}  // namespace meshledger::approvals
