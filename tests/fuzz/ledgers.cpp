// History that comes from elsewhere: stored records, imports, exported events and proofs.

#include <memory>

#include <fmt/ranges.h>

#include "approvals/checkpoints/checkpoint_chain.hpp"
#include "approvals/proofs/proof.hpp"
#include "inspect/transfer/event_lines.hpp"
#include "inspect/transfer/export.hpp"
#include "inspect/transfer/source.hpp"
#include "inspect/verify/verify.hpp"
#include "mesh/replay/replay_checker.hpp"
#include "projections/project/project.hpp"
#include "schema/errors.hpp"
#include "schema/json/event_json.hpp"
#include "tests/fuzz/readers.hpp"
#include "tests/support/ballots.hpp"

namespace meshledger::testing::fuzz {
namespace {

/// As if someone had appended it: the verifier must be able to judge it, and the tables to take it.
void take_in(Event event, Ledger& ledger, sqlite::Database& tables) {
  auto batch = ledger.log().write();
  event.position = batch.end();
  batch.append_record(encode_record(event));
  allowing<DamagedLedger>([&] { mesh::ReplayChecker{batch}.check_command({&event, 1}); });
  allowing<DamagedLedger>([&] { projections::Pass{tables, batch}.take(event); });
}

}  // namespace

Reader records() {
  const auto ledger = std::make_shared<FrozenLedger>();
  ledger->store().rebuild(ignore_progress);  // Its own tables are of the release that froze it.
  const auto tables = std::make_shared<sqlite::Database>(ledger->path() / "projections.db",
                                                         sqlite::Database::Mode::write);
  const auto read = [ledger, tables](std::string_view input) {
    std::string bytes{input};
    // The readable form is a seed too, since mutating it gives sound records with wild values.
    if (const auto json = parse_json(input))
      allowing([&] { bytes = encode_record(event_from(*json)); });
    std::optional<Event> event;
    allowing<NewerLedger>(
        [&] { allowing<DamagedLedger>([&] { event = Record{bytes}.event(Reading::with_text); }); });
    if (!event) return;
    expect(!readable_form_of(*event).empty(), "an event has a readable form");
    take_in(*event, *ledger, *tables);
  };
  std::vector<std::string> seeds;
  const auto log = ledger->log().read();
  for (Position position; position < log.end(); position = position.next()) {
    seeds.emplace_back(log.stored(position)->record);
    seeds.push_back(to_text(readable_form_of(log.event(position, Reading::with_text))));
  }
  return {.seeds = seeds, .read = read};
}

Reader imports() {
  const auto read = [](std::string_view input) {
    const auto json = parse_javascript_json(input);
    if (!json) return;
    allowing([&] {
      if (!inspect::verify(inspect::Document{*json}, {}).is_clean()) return;
      Ledger ledger;
      ledger.import(*json);
      const auto caught = ledger.caught();
      expect(caught.empty(), fmt::format("a clean import stays so: {}", fmt::join(caught, ", ")));
      std::string exported;
      ledger.store().stream([&](sqlite::Database& tables) {
        inspect::write_export(
            tables, [&](std::string_view text) { exported += text; }, ignore_progress);
      });
      expect(static_cast<bool>(parse_json(exported)), "its export is JSON");
    });
  };
  return {.seeds = {to_text(meshfleet_ledger())}, .read = read};
}

Reader exports() {
  Ledger ledger;
  ledger.vote(ledger.propose(1, {{"voters", Names{"a"}}}), "a", true);
  std::string seed;
  inspect::write_event_lines(
      ledger.log().read(), [&](std::string_view text) { seed += text; }, ignore_progress);
  const auto read = [](std::string_view input) {
    const TemporaryFolder folder;
    write_file(folder.path() / "events", input);
    allowing<std::runtime_error>([&] {
      allowing([&] {
        const inspect::Source source{folder.path() / "events"};
        if (!source.is_event_lines()) return;
        source.read_events(folder.path(), ignore_progress);
        inspect::verify({folder.path(), eventlog::Access::read, mesh::indexer()}, {},
                        ignore_progress);
      });
    });
  };
  return {.seeds = {seed}, .read = read};
}

Reader proofs() {
  Ledger ledger;
  const auto key = ledger.enrol("p");
  const auto council = ledger.propose(1, {{"voters", Names{"p"}}});
  ledger.call(
      "receipt",
      {{"token", ledger.join("reader").token}, {"message_id", council}, {"action", "read"}});
  sign_ballot(ledger, council, "p", key);
  const TemporaryFolder keys;
  approvals::CheckpointSigner checkpoint_signer{keys.path(), ledger.log()};
  const auto proof =
      json(approvals::make_proof(checkpoint_signer, MessageId{council}, Reading::with_text));
  const auto verifier = checkpoint_signer.verifier_key();
  const auto read = [verifier,
                     honest = approvals::check_proof(to_text(proof), verifier)->checkpoint](
                        std::string_view input) {
    allowing([&] { approvals::VerifierKey::parse(input); });
    allowing([&] {
      expect(verifier.open(input).value_or(honest) == honest, "no other checkpoint holds");
    });
    allowing([&] {
      const auto proven = approvals::check_proof(input, verifier);
      expect(!proven || proven->checkpoint == honest, "no proof of another log holds");
    });
  };
  return {.seeds = {to_text(proof), str(proof.at("checkpoint")), verifier.text()}, .read = read};
}

Reader checkpoints() {
  Ledger ledger;
  for (int sent = 0; sent < 10; ++sent) ledger.send("a", "b");
  const auto log = ledger.log().read();
  const approvals::TreeHead last{.end = log.end(), .root = log.root(log.end())};
  approvals::TreeHeads honest;
  std::string proofs;
  for (Position end{1}; end <= log.end(); end = end.next()) {
    const approvals::TreeHead head{.end = end, .root = log.root(end)};
    honest.insert(head);
    proofs += approvals::consistency_line(log, head, last.end);
  }
  const auto key = SecretKey::generate();
  const approvals::RestoreNotice notice{
      .time = ledger.now, .abandoned = last, .resumed = *honest.begin()};
  const auto read = [=, signer = key.public_key()](std::string_view input) {
    expect(std::ranges::includes(honest, approvals::extended_by(last, input)),
           "only the log's own past is proven");
    for (const auto& found : approvals::RestoreNotice::all_in(input, signer))
      expect(found.id() == notice.id(), "no other notice of a restore holds");
  };
  return {.seeds = {proofs, notice.signed_with(key)}, .read = read};
}

}  // namespace meshledger::testing::fuzz
