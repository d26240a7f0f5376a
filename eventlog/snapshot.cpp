#include "eventlog/snapshot.hpp"

#include "schema/errors.hpp"
#include "schema/limits.hpp"

namespace meshledger::eventlog {
namespace {

[[noreturn]] void throw_damaged(Position position, std::string_view fault) {
  throw DamagedLedger{fmt::format("the log is damaged at event {}: {}; run `meshledger verify`",
                                  position.index, fault)};
}

Position position_of(const lmdb::Entry& record) {
  if (const auto index = from_big_endian(record.key)) return {*index};
  throw DamagedLedger{"the log is damaged: a record's key is not a position"};
}

Event intact_event(const Record& record, std::string_view hashes, Position position,
                   Reading reading) {
  if (!hashes.starts_with(hash_leaf(record.event_bytes()).view()))
    throw DamagedLedger{"it does not match its hash"};
  auto event = record.event(reading);
  if (event.position != position)
    throw DamagedLedger{"a different event is stored at its position"};
  if (reading == Reading::typed_fields) return event;
  for (const auto* text : texts_in(event.body)) {
    if (const auto& detached = text->detached(); detached && detached->digest() != text->digest())
      throw DamagedLedger{"its text does not match its hash"};
  }
  return event;
}

}  // namespace

Snapshot::Snapshot(lmdb::Transaction transaction, const Tables& tables, const Indexer& indexer,
                   DamagePolicy damage_policy)
    : transaction_{std::move(transaction)},
      tables_{tables},
      indexer_{indexer},
      index_version_{version(Tables::index_key)},
      damage_policy_{damage_policy} {
  if (const auto format = stored_format(); format > format_version) {
    throw NewerLedger{fmt::format("the log has format version {}, and this program reads {}",
                                  format, format_version)};
  }
  if (const auto last = transaction_.cursor(tables_.events).last()) {
    end_ = position_of(*last).next();
  }
  if (damage_policy_ == DamagePolicy::refused && stored_count() != end_.index) {
    throw DamagedLedger{
        fmt::format("the log is damaged: it has {} records for {} events; run `meshledger verify`",
                    stored_count(), end_.index)};
  }
}

Event Snapshot::event(Position position, Reading reading) const {
  const auto found = stored(position);
  if (!found) throw_damaged(position, "it is missing");
  try {
    const Record record{found->record};
    if (damage_policy_ == DamagePolicy::shown) return record.event(reading);
    return intact_event(record, found->hashes, position, reading);
  } catch (const DamagedLedger& damage) {
    throw_damaged(position, damage.what());
  }
}

Time Snapshot::no_earlier_than_last(Time time) const {
  if (end_.index == 0) return time;
  return std::max(time, event({end_.index - 1}, Reading::typed_fields).time);
}

void Snapshot::require_current_index() const {
  if (index_version_ == indexer_.version) return;
  const auto mismatch = fmt::format("the log's index has version {}, and this program reads {}",
                                    index_version_, indexer_.version);
  if (index_version_ > indexer_.version) throw NewerLedger{mismatch};
  throw std::runtime_error{mismatch + "; run `meshledger rebuild` first"};
}

std::vector<Position> Snapshot::positions(const IndexKey& key, const PartFilter& is_wanted) const {
  require_current_index();
  std::vector<Position> found;
  auto cursor = transaction_.cursor(tables_.index);
  for (auto entry = cursor.seek(key.bytes()); entry && entry->key.starts_with(key.bytes());
       entry = cursor.next()) {
    if (is_wanted && !is_wanted(key.last_part_of(entry->key))) continue;
    if (const auto position = IndexKey::position_in(entry->key)) found.push_back(*position);
  }
  std::ranges::sort(found);
  return found;
}

std::optional<Position> Snapshot::last_position(const IndexKey& key, Position end) const {
  require_current_index();
  const auto entry = transaction_.cursor(tables_.index).seek_before(key.entry(end));
  if (!entry || !entry->key.starts_with(key.bytes())) return std::nullopt;
  return IndexKey::position_in(entry->key);
}

std::optional<Position> Snapshot::first_position(const IndexKey& key, Position start) const {
  require_current_index();
  const auto entry = transaction_.cursor(tables_.index).seek(key.entry(start));
  if (!entry || !entry->key.starts_with(key.bytes())) return std::nullopt;
  return IndexKey::position_in(entry->key);
}

std::optional<Binding> Snapshot::binding() const {
  if (!tables_.replica) return std::nullopt;
  return decode<Binding>(
      std::string{transaction_.get(*tables_.replica, Tables::binding_key).value_or("")});
}

Mark Snapshot::mark() const {
  const auto stored =
      tables_.replica ? transaction_.get(*tables_.replica, Tables::mark_key) : std::nullopt;
  return stored ? decode<Mark>(std::string{*stored}) : Mark{};
}

Position Snapshot::stored_after(Position gap) const {
  const auto record = transaction_.cursor(tables_.events).seek(to_big_endian(gap.next().index));
  return record ? position_of(*record) : end_;
}

std::optional<Snapshot::Stored> Snapshot::stored(Position position) const {
  const auto value = transaction_.get(tables_.events, to_big_endian(position.index));
  if (!value) return std::nullopt;
  const auto hashes = value->substr(0, Frontier::bytes_completed_by(position.index));
  return Stored{.hashes = hashes, .record = value->substr(hashes.size())};
}

bool Snapshot::has_index_entry(std::string_view entry) const {
  return transaction_.get(tables_.index, entry).has_value();
}

void Snapshot::for_each_index_entry(const std::function<void(std::string_view)>& visit) const {
  auto cursor = transaction_.cursor(tables_.index);
  for (auto entry = cursor.first(); entry; entry = cursor.next()) visit(entry->key);
}

void Snapshot::copy_to(const Path& file, const Progress& progress) const {
  const lmdb::Environment copy{file, lmdb::Access::write};
  for (const auto& [member, name] : table_names) {
    auto cursor = transaction_.cursor(tables_.*member);
    auto entry = cursor.first();
    std::uint64_t copied = 0;
    do {
      lmdb::Transaction step{copy, lmdb::Access::write};
      const auto table = step.create_table(name);
      for (const auto goal = copied + limits::entries_per_copy_step; entry && copied < goal;
           ++copied) {
        step.append(table, entry->key, entry->value);
        entry = cursor.next();
      }
      step.commit();
      if (member == &Tables::events) progress(copied, stored_count());
    } while (entry);
  }
}

std::string_view Snapshot::event_bytes(Position position) const {
  return Record{stored(position).value_or(Stored{}).record}.event_bytes();
}

Subtrees Snapshot::subtrees() const {
  return [this](std::uint64_t last, unsigned level) {
    auto hashes = stored({last}).value_or(Stored{}).hashes;
    hashes.remove_prefix(std::min(hashes.size(), level * Digest::size));
    const auto hash = Digest::from(hashes.substr(0, Digest::size));
    if (!hash) throw_damaged({last}, "its hashes are missing from the Merkle tree");
    return *hash;
  };
}

std::uint64_t Snapshot::version(std::string_view key) const {
  return from_big_endian(transaction_.get(tables_.versions, key).value_or("")).value_or(0);
}

}  // namespace meshledger::eventlog
