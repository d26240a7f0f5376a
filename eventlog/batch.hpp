#pragma once

#include <functional>
#include <vector>

#include "eventlog/snapshot.hpp"

namespace meshledger::eventlog {

using Clock = std::function<Time()>;

/// The write lock, and the commands appended under it, which become durable together or not at
/// all. As a Snapshot it includes them. After an exception, drop it.
class Batch : public Snapshot {
 public:
  /// Brings the log's versions up to this release's, or throws NewerLedger.
  Batch(const lmdb::Environment& environment, const Tables& tables, const Indexer& indexer,
        const Clock& clock);

  /// The time of this batch's events: the clock's, unless that would step back.
  Time now() const { return now_; }

  /// Appends the events of one command, and returns them as they were stored. A TextRedacted
  /// takes effect here, so that it and the removal cannot come apart.
  std::vector<Event> append(const Actor& actor, std::vector<Body> bodies);
  /// Appends something that happened in MeshFleet, as a command of its own.
  void append_imported(Body body, std::optional<Time> original_time);
  /// Appends a record from another copy of this log, byte for byte.
  void append_record(std::string_view record);
  void rebuild_index();

  /// Returns once the events would survive a power cut, and wakes the followers.
  void commit() &&;

 private:
  void store(const Event& event, std::string_view record);
  void update_index(const Event& event, Position position);
  void remove_texts(Position position);

  const lmdb::Environment* environment_;
  Indexer indexer_;
  Frontier frontier_;
  Position start_;
  Time now_;
};

}  // namespace meshledger::eventlog
