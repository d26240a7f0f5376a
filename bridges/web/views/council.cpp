#include <algorithm>

#include "approvals/proofs/evidence_views.hpp"
#include "bridges/web/views/views.hpp"
#include "bridges/web/views/work.hpp"
#include "mesh/councils/seats.hpp"
#include "mesh/runs/keys.hpp"
#include "platform/crypto/passkey.hpp"
#include "platform/crypto/ssh/public_key.hpp"

namespace meshledger::web {
namespace {

namespace keys = mesh::keys;

/// Short enough for a line of a table.
std::string label_of_key(const Signer& key) {
  if (const auto made = passkey::Credential::of(key))
    return fmt::format("passkey for {}", passkey::relying_party_of(made->origin).value_or(""));
  if (key.is_raw()) return "key " + key.hex().substr(0, 8);
  return "SSH key " + ssh::fingerprint_of(key.view()).substr(0, 15);
}

JsonObject ballot_json(const mesh::Fact<BallotCast>& ballot) {
  return object_of(
      {{"approve", ballot.vote.approve},
       {"time", ballot.time},
       {"assurance", ballot.assurance},
       {"key", ballot.seal ? std::optional{ballot.seal->key.text()} : std::nullopt},
       {"key_label", ballot.seal ? std::optional{label_of_key(ballot.seal->key)} : std::nullopt},
       {"note", ballot.note ? std::optional{ballot.note->content()} : std::nullopt}});
}

/// Each with its ballots, oldest first. The last one counts.
JsonArray seats_of(sqlite::Database& database, const mesh::History& history,
                   const CouncilOpened& terms) {
  JsonArray seats;
  for (const auto& [voter, weight] : terms.voters) {
    JsonArray ballots;
    for (const auto& ballot : history.all(keys::ballots(terms.council, voter), Reading::with_text))
      ballots.emplace_back(ballot_json(ballot));
    const auto sighting = history.last(keys::sighting(terms.council, voter));
    const auto holder = mesh::holder_at_vote(history, terms.council, voter);
    auto seated = party(database, voter);
    set_member(seated, "is_machine", holder && holder->is_machine);
    seats.emplace_back(
        object_of({{"voter", std::move(seated)},
                   {"is_person", holder && !holder->is_machine},
                   {"weight", weight.value_or(1)},
                   {"is_required", std::ranges::count(terms.required_signoffs, voter) > 0},
                   {"seen_at", sighting ? std::optional{sighting->time} : std::nullopt},
                   {"ballots", std::move(ballots)}}));
  }
  return seats;
}

/// The landing that opened the council, if one did.
JsonArray landings_behind(const mesh::History& history, const MessageId& council) {
  const auto wait = history.last(keys::landing_waits(council.str()));
  return wait ? json_of_landings(history, {wait->landing}) : JsonArray{};
}

}  // namespace

View council_view(const Sources& sources, const MessageId& id) {
  if (!mesh::History{sources.log.read()}.has(keys::council(id)))
    return refuse(Refusal::not_found, "there is no council {}", id);
  // The tables give only names. All that decides comes from the log.
  return sources.store.ask([&](sqlite::Database& database) {
    const auto log = sources.log.read();
    const mesh::History history{log};
    const auto terms = history.known(keys::council(id), Reading::with_text);
    const auto proposal = history.known(keys::message(id), Reading::with_text);
    const auto tally = mesh::Council::load(history, id)
                           .value_or(mesh::Council{.terms = terms})
                           .tally(sources.log.now());
    const auto resolution = history.last(keys::resolution(id));
    const auto task_move = history.last(keys::task_move(id));
    return object_of({{"id", id},
                      {"fleet", fleet_called(database, terms.fleet)},
                      {"subject", terms.subject.content()},
                      {"proposal", proposal.payload.content()},
                      {"proposer", party(database, terms.proposer)},
                      {"assurance", terms.assurance},
                      {"opened_at", terms.time},
                      {"deadline", terms.deadline},
                      {"silence_policy", terms.silence_policy},
                      {"requires_signatures", terms.require_authenticated},
                      {"change", terms.change ? std::optional{approvals::describe(*terms.change)}
                                              : std::nullopt},
                      {"run_id", task_move ? std::optional{task_move->run} : std::nullopt},
                      {"task_id", task_move ? std::optional{task_move->task} : std::nullopt},
                      {"resolved_at", resolution ? std::optional{resolution->time} : std::nullopt},
                      {"declining", tally.declining.weight},
                      {"pending", tally.pending.weight},
                      {"is_review", terms.is_review},
                      {"is_moot", !resolution && mesh::is_moot(history, id)},
                      {"landings", landings_behind(history, id)},
                      {"seats", seats_of(database, history, terms)}},
                     json_of_tally(terms, tally));
  });
}

}  // namespace meshledger::web
