#include "eventlog/batch.hpp"

#include "schema/errors.hpp"

namespace meshledger::eventlog {

Batch::Batch(const lmdb::Environment& environment, const Tables& tables, const Indexer& indexer,
             const Clock& clock)
    : Snapshot{lmdb::Transaction{environment, lmdb::Access::write}, tables},
      environment_{&environment},
      indexer_{indexer},
      frontier_{frontier(end_)},
      start_{end_},
      now_{no_earlier_than_last(clock())} {
  if (version(Tables::format_key) < format_version) {
    transaction_.put(tables_.versions, Tables::format_key, to_big_endian(format_version));
  }
  if (index_version() > indexer_.version) {
    throw NewerLedger{fmt::format("the log's index has version {}, and this program writes {}",
                                  index_version(), indexer_.version)};
  }
  if (index_version() < indexer_.version) rebuild_index();
}

std::vector<Event> Batch::append(const Actor& actor, std::vector<Body> bodies) {
  std::vector<Event> events;
  events.reserve(bodies.size());
  for (auto& body : bodies) {
    events.push_back({.position = end_,
                      .time = now_,
                      .ends_command = &body == &bodies.back(),
                      .actor = actor,
                      .body = std::move(body)});
    store(events.back());
  }
  return events;
}

void Batch::rebuild_index() {
  transaction_.clear(tables_.index);
  for (Position position; position < end_; position = position.next()) {
    update_index(event(position, Reading::typed_fields));
  }
  transaction_.put(tables_.versions, Tables::index_key, to_big_endian(indexer_.version));
}

void Batch::commit() && {
  transaction_.commit();
  // The commit's own writes are no signal: they reach inotify before readers can see the commit.
  if (end_ != start_) environment_->signal();
}

void Batch::store(const Event& event) {
  const auto key = to_big_endian(event.position.index);
  const auto record = encode_record(event);
  const auto leaf = hash_leaf(Record{record}.event_bytes());
  transaction_.append(tables_.events, key, frontier_.extend(leaf) + record);
  update_index(event);
  end_ = end_.next();
}

void Batch::update_index(const Event& event) {
  const auto changes = indexer_.changes(event);
  for (const auto& key : changes.dropped) {
    auto cursor = transaction_.cursor(tables_.index);
    for (auto entry = cursor.seek(key.bytes()); entry && entry->key.starts_with(key.bytes());
         entry = cursor.seek(key.bytes())) {
      cursor.erase();
    }
  }
  for (const auto& key : changes.added) {
    transaction_.put(tables_.index, key.entry(event.position), "");
  }
}

}  // namespace meshledger::eventlog
