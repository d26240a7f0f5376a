#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "eventlog/index.hpp"
#include "eventlog/merkle.hpp"
#include "eventlog/storage/lmdb.hpp"
#include "eventlog/storage/tables.hpp"
#include "platform/os/reporting.hpp"
#include "schema/codec/cluster.hpp"
#include "schema/codec/record.hpp"

namespace meshledger::eventlog {

/// What a snapshot does with an event that does not match its hashes. It throws DamagedLedger,
/// unless it is for the verifier, which says what is wrong and goes on.
enum class DamagePolicy : std::uint8_t { refused, shown };

/// The log as it stood at one moment, whatever is appended meanwhile. It keeps LMDB from reusing
/// pages, so nobody holds one while waiting. It must not outlive its Log.
class Snapshot {
 public:
  /// Throws NewerLedger if a later release has raised the log's format.
  Snapshot(lmdb::Transaction transaction, const Tables& tables, const Indexer& indexer,
           DamagePolicy damage_policy = DamagePolicy::refused);

  Position end() const { return end_; }
  /// Throws DamagedLedger if there is no readable event at `position`.
  Event event(Position position, Reading reading) const;
  /// Its leaf, for an event that can be read.
  std::string_view event_bytes(Position position) const;
  /// `time`, or the last event's if that is later.
  Time no_earlier_than_last(Time time) const;
  /// The Merkle root of the events before `end`.
  Digest root(Position end) const { return frontier(end).root(); }
  Frontier frontier(Position end) const { return {end.index, subtrees()}; }
  /// Must not outlive the snapshot.
  Subtrees subtrees() const;

  /// Throws unless the index is of the indexer's version: NewerLedger if a later release wrote it.
  /// Every lookup checks this, since keys that another version lacks would look like absent facts.
  void require_current_index() const;

  using PartFilter = std::function<bool(std::string_view last_part)>;

  /// The positions listed under `key`, in order. If the key lacks only its last part, `is_wanted`
  /// may choose among those.
  std::vector<Position> positions(const IndexKey& key, const PartFilter& is_wanted = {}) const;
  /// The last position under a whole key that is less than `end`.
  std::optional<Position> last_position(const IndexKey& key, Position end) const;
  /// The first one that is `start` or more.
  std::optional<Position> first_position(const IndexKey& key, Position start) const;
  std::uint64_t index_version() const { return index_version_; }
  std::uint64_t stored_format() const { return version(Tables::format_key); }

  /// Nothing unless the log is a replica.
  std::optional<Binding> binding() const;
  /// How far into its stream a replica is.
  Mark mark() const;

  // What is stored, unchecked, for the verifier.

  struct Stored {
    /// What Frontier::extend returned for the event's leaf.
    std::string_view hashes;
    std::string_view record;
  };
  std::optional<Stored> stored(Position position) const;
  /// The first position after `gap` at which something is stored, or the end.
  Position stored_after(Position gap) const;
  std::size_t stored_count() const { return transaction_.count(tables_.events); }
  std::size_t index_size() const { return transaction_.count(tables_.index); }
  bool has_index_entry(std::string_view entry) const;
  void for_each_index_entry(const std::function<void(std::string_view)>& visit) const;

  /// Writes a new file of just what is stored, right or wrong, which is no replica. LMDB's own copy
  /// moves whole pages, and makes no promise about their unused parts.
  void copy_to(const Path& file, const Progress& progress) const;

 protected:
  std::uint64_t version(std::string_view key) const;

  lmdb::Transaction transaction_;
  Tables tables_;
  Indexer indexer_;
  std::uint64_t index_version_;
  DamagePolicy damage_policy_;
  Position end_;
};

}  // namespace meshledger::eventlog
