#include "inspect/corpus/forger.hpp"

#include <algorithm>
#include <stdexcept>

#include <unistd.h>

#include "eventlog/draft.hpp"
#include "inspect/corpus/edits.hpp"
#include "inspect/meshfleet/document.hpp"
#include "inspect/verify/verify.hpp"
#include "mesh/core/history.hpp"
#include "projections/store/replay.hpp"
#include "schema/limits.hpp"

namespace meshledger::inspect::corpus {
namespace {

using eventlog::Access;
using eventlog::Log;

/// So that no case depends on the day on which it is run.
constexpr Time now = from_milliseconds(1'800'000'000'000);

/// A ledger's folder, in the hands of someone who can write to it.
class Forger {
 public:
  /// With hashes and an index that match.
  void write_log(const Script& script) const {
    std::filesystem::remove(Log::file_in(folder()));
    auto next = script.events().begin();
    eventlog::assemble(folder(), mesh::indexer(), [&] {
      return next == script.events().end() ? std::nullopt : std::optional{encode_record(*next++)};
    });
  }

  void write_tables() const {
    const auto log = open();
    const auto snapshot = log.read(eventlog::DamagePolicy::shown);
    projections::replay(snapshot, snapshot.end(), tables(), ignore_progress);
  }

  approvals::Checkpoint checkpoint() const {
    const auto log = open();
    const auto snapshot = log.read();
    return {.origin = approvals::Checkpoint::origin_of(mesh::History{snapshot}.ledger()),
            .end = snapshot.end(),
            .root = snapshot.root(snapshot.end())};
  }

  /// The checkpoint is honest. `key` is whose verifier key goes with it.
  TrustedCheckpoint trusted_checkpoint(std::string_view key) const {
    const auto checkpoint = this->checkpoint();
    const auto own = key_of("machine");
    return {.note = checkpoint.signed_with(key == "own" ? own : SecretKey::generate()),
            .key = {.name = checkpoint.origin, .key = own.public_key()}};
  }

  /// Leaves every hash as it is.
  void overwrite(const Script& script) const {
    edit_log([&](lmdb::Transaction& log, const eventlog::Tables& tables) {
      for (const auto& event : script.events()) {
        log.put(tables.events, to_big_endian(event.position.index),
                hashes_at(log, tables, event.position) + encode_record(event));
      }
    });
  }

  /// What cannot be said of an event's fields.
  void damage(std::string_view harm, const Event& event) const {
    edit_log([&](lmdb::Transaction& log, const eventlog::Tables& tables) {
      const auto key = to_big_endian(event.position.index);
      const auto record = encode_record(event);
      auto hashes = hashes_at(log, tables, event.position);
      const auto smuggled = Text::salted("smuggled");
      auto texts = texts_in(event.body);
      if (harm == "erase_record") {
        erase(log, tables.events, key);
      } else if (harm == "cut_record") {
        log.put(tables.events, key, hashes + record.substr(0, record.size() / 16 * 8));
      } else if (harm == "alter_node") {
        ++hashes.back();
        log.put(tables.events, key, hashes + record);
      } else if (harm == "smuggle_text") {
        texts.push_back(&smuggled);
        log.put(tables.events, key, hashes + encode_record(Record{record}.event_bytes(), texts));
      } else if (harm == "misfile_copy") {
        log.put(tables.events, key + "copy", hashes + record);
      } else if (harm == "drop_index_entry") {
        erase(log, tables.index, mesh::indexer().changes(event).added.at(0).entry(event.position));
      } else if (harm == "plant_index_entry") {
        log.put(tables.index, mesh::keys::agent(AgentId{"ghost"}).entry(event.position), "");
      } else {
        throw std::invalid_argument{fmt::format("there is no damage '{}'", harm)};
      }
    });
  }

  /// Zeroes the page that holds the event.
  void ruin_page(Position position) const {
    const auto page = static_cast<std::size_t>(getpagesize());
    const std::string event{open().read().event_bytes(position)};
    auto file = read_whole_file(Log::file_in(folder()), SIZE_MAX);
    write_file(Log::file_in(folder()), file.replace(file.find(event) / page * page, page, page, 0));
  }

  Path tables() const { return folder() / "projections.db"; }
  Log open() const { return {folder(), Access::read, mesh::indexer()}; }

 private:
  const Path& folder() const { return folder_.path(); }

  void edit_log(
      const std::function<void(lmdb::Transaction&, const eventlog::Tables&)>& edit) const {
    const lmdb::Environment environment{Log::file_in(folder()), Access::write};
    const auto tables = eventlog::Tables::create(environment);
    lmdb::Transaction transaction{environment, Access::write};
    edit(transaction, tables);
    transaction.commit();
  }

  static std::string hashes_at(const lmdb::Transaction& log, const eventlog::Tables& tables,
                               Position position) {
    const auto stored = log.get(tables.events, to_big_endian(position.index)).value_or("");
    return std::string{stored.substr(0, eventlog::Frontier::bytes_completed_by(position.index))};
  }

  static void erase(const lmdb::Transaction& log, lmdb::Table table, std::string_view key) {
    if (auto cursor = log.cursor(table); cursor.seek(key)) cursor.erase();
  }

  TemporaryFolder folder_;
};

/// What a machine that signed the baseline finds by itself, in one of the README's circumstances.
approvals::KnownCheckpoints kept_checkpoints(const approvals::TreeHead& baseline,
                                             std::string_view circumstance) {
  const Path keys{"keys"};
  approvals::KnownCheckpoints known{.key = key_of("machine").public_key(),
                                    .is_copy = circumstance == "of_original"};
  if (circumstance == "unreadable") {
    known.unreadable.push_back({.path = keys, .reason = "the key's file is damaged"});
  } else if (circumstance == "given_up") {
    // No real head, whose root would make the notice's id differ from run to run.
    known.restores.push_back({.time = now, .abandoned = {}, .resumed = {}});
  } else if (circumstance == "own" || circumstance == "by_old_key" || known.is_copy) {
    known.places.push_back(
        {.path = keys, .heads = {baseline}, .is_by_other_key = circumstance == "by_old_key"});
  } else {
    throw std::invalid_argument{fmt::format("'kept' cannot be '{}'", circumstance)};
  }
  return known;
}

}  // namespace

CaseResult verify_ledger_case(const Script& baseline, const Json& change) {
  const Forger forger;
  forger.write_log(baseline);
  forger.write_tables();
  VerifyOptions verify_options{.now = now};
  if (const auto key = string_in(member_of(change, "checkpoint")))
    verify_options.trusted_checkpoint = forger.trusted_checkpoint(*key);
  if (const auto circumstance = string_in(member_of(change, "kept"))) {
    verify_options.find_checkpoints =
        [known = kept_checkpoints(forger.checkpoint().head(), *circumstance)](const Log& /*log*/) {
          return known;
        };
  }

  auto labels = baseline.labels();
  if (const auto& edits = member_of(change, "rewrite"); !edits.is_null()) {
    const auto rewritten = baseline.edited(edits);
    labels = rewritten.labels();
    forger.write_log(rewritten);
    if (member_of(change, "keep_tables") != true) forger.write_tables();
  }
  if (const auto& edits = member_of(change, "overwrite"); !edits.is_null())
    forger.overwrite(baseline.edited(edits));
  if (const auto harm = string_in(member_of(change, "damage"))) {
    const auto victim = [&] { return baseline.position_of(text_in(member_of(change, "event"))); };
    if (harm == "ruin_tables") {
      write_file(forger.tables(), std::string(limits::kibibyte, 'x'));
    } else if (harm == "ruin_page") {
      forger.ruin_page(victim());
    } else {
      forger.damage(*harm, baseline.events().at(victim().index));
    }
  }
  if (const auto sql = string_in(member_of(change, "sql"))) {
    auto tables = sqlite::Database{forger.tables(), sqlite::Database::Mode::write};
    tables.keep_to_its_file();
    tables.execute(std::string{*sql}.c_str());
  }
  return {.report = verify(forger.open(), verify_options, ignore_progress),
          .labels = std::move(labels)};
}

CaseResult verify_records_case(Json baseline, const Json& edits) {
  if (!edits.is_null()) apply_edits(baseline, edits);
  for (const auto& [collection, key] : {std::pair{"messages", "payload"}, {"receipts", "note"}}) {
    auto& records = ensure_member(as_object(baseline), collection);
    if (!records.is_object()) continue;
    for (auto& record : as_object(records)) {
      if (member_of(record.second, key).is_object())
        record.second.at(key) = to_text(record.second.at(key));
    }
  }
  return {.report = verify(Document{std::move(baseline)}, {.now = now})};
}

}  // namespace meshledger::inspect::corpus
