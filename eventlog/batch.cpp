#include "eventlog/batch.hpp"

#include <stdexcept>

namespace meshledger::eventlog {

Batch::Batch(const lmdb::Environment& environment, const Tables& tables, const Indexer& indexer,
             const Clock& clock, const BeforeUpgrade& before_upgrade, Observer::Filter is_wanted)
    : Snapshot{lmdb::Transaction{environment, lmdb::Access::write}, tables, indexer},
      environment_{&environment},
      frontier_{frontier(end_)},
      start_{end_},
      now_{no_earlier_than_last(clock())},
      is_wanted_{is_wanted} {
  const bool has_older_index = index_version_ < indexer_.version;
  if (!has_older_index) require_current_index();
  const auto format = stored_format();
  if (format == format_version && !has_older_index) return;

  if (before_upgrade) before_upgrade(format);
  transaction_.put(tables_.versions, Tables::format_key, to_big_endian(format_version));
  if (has_older_index) rebuild_index();
}

std::vector<Event> Batch::append(const Actor& actor, std::vector<Body> bodies) {
  std::vector<Event> events;
  events.reserve(bodies.size());
  for (auto& body : bodies) {
    const auto salt = salt_for(body);
    events.push_back({.position = end_,
                      .time = now_,
                      .ends_command = &body == &bodies.back(),
                      .actor = actor,
                      .body = std::move(body),
                      .salt = salt});
    store(events.back(), encode_record(events.back()));
    if (is_wanted_ != nullptr && !has_wanted_event_)
      has_wanted_event_ = is_wanted_(*this, events.back());
    if (const auto* redaction = std::get_if<TextRedacted>(&events.back().body)) {
      remove_texts(redaction->event);
    }
  }
  return events;
}

void Batch::append_imported(Body body, std::optional<Time> original_time) {
  const auto salt = salt_for(body);
  const Event event{.position = end_,
                    .time = now_,
                    .actor = Actor::meshfleet(),
                    .original_time = original_time,
                    .body = std::move(body),
                    .salt = salt};
  store(event, encode_record(event));
}

Event Batch::append_record(std::string_view record) {
  auto appended = Record{record}.event(Reading::typed_fields);
  store(appended, record);
  return appended;
}

void Batch::remove_texts(Position position) {
  if (tables_.replica) throw std::logic_error{"a replica cannot remove what its stream keeps"};
  const auto bare = event(position, Reading::typed_fields);
  const auto [hashes, record] = stored(position).value_or(Stored{});
  transaction_.put(
      tables_.events, to_big_endian(position.index),
      std::string{hashes} + encode_record(Record{record}.event_bytes(), texts_in(bare.body)));
}

void Batch::rebuild_index() {
  transaction_.clear(tables_.index);
  for (Position position; position < end_; position = position.next()) {
    update_index(event(position, Reading::typed_fields), position);
  }
  transaction_.put(tables_.versions, Tables::index_key, to_big_endian(indexer_.version));
  index_version_ = indexer_.version;
}

void Batch::bind(const Binding& binding) {
  const auto table = tables_.replica.emplace(transaction_.create_table(Tables::replica_name));
  transaction_.put(table, Tables::binding_key, encode(binding));
}

void Batch::advance_mark(const Mark& mark) {
  if (!tables_.replica) throw std::logic_error{"only a replica has a mark"};
  transaction_.put(*tables_.replica, Tables::mark_key, encode(mark));
  is_marked_ = true;
}

void Batch::commit() && {
  if (tables_.replica && end_ != start_ && !is_marked_)
    throw std::logic_error{"a replica takes events only from its stream"};
  transaction_.commit();
  // The commit's own writes are no signal: they reach inotify before readers can see the commit.
  if (end_ != start_) environment_->signal();
}

void Batch::store(const Event& event, std::string_view record) {
  const auto leaf = hash_leaf(Record{record}.event_bytes());
  transaction_.append(tables_.events, to_big_endian(end_.index),
                      frontier_.extend(leaf).append(record));
  update_index(event, end_);
  end_ = end_.next();
}

void Batch::update_index(const Event& event, Position position) {
  const auto changes = indexer_.changes(event);
  for (const auto& key : changes.dropped) {
    auto cursor = transaction_.cursor(tables_.index);
    for (auto entry = cursor.seek(key.bytes()); entry && entry->key.starts_with(key.bytes());
         entry = cursor.seek(key.bytes())) {
      cursor.erase();
    }
  }
  for (const auto& key : changes.added) {
    transaction_.put(tables_.index, key.entry(position), "");
  }
}

}  // namespace meshledger::eventlog
