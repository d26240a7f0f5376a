#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/events.hpp"

namespace meshledger::eventlog {

/// The start of an index key, which says what the key lists: one or two ASCII letters or digits.
/// The first of two is stored with its high bit set, so that no tag begins another.
class IndexTag {
 public:
  constexpr IndexTag(char letter) noexcept : first_{letter} {}
  constexpr IndexTag(char first, char second) noexcept : first_{first}, second_{second} {}

  std::string letters() const;
  std::string bytes() const;

 private:
  char first_;
  char second_ = 0;
};

/// A name under which the index lists positions: a tag and up to four parts. No whole key begins
/// another, and one with fewer parts stands for all that begin with them.
class IndexKey {
 public:
  IndexKey(IndexTag tag, std::initializer_list<std::string_view> parts);

  const std::string& bytes() const { return bytes_; }
  /// The LMDB key that lists `position` under this name.
  std::string entry(Position position) const;

  /// The one part that `entry`, which begins with this key, has beyond it.
  std::string_view last_part_of(std::string_view entry) const;

  /// Nothing if `entry` is too short to be one.
  static std::optional<Position> position_in(std::string_view entry);

 private:
  std::string bytes_;
};

/// A key that an event may empty. No other key ever loses a position.
class DroppableKey : public IndexKey {
 protected:
  DroppableKey(IndexTag tag, std::initializer_list<std::string_view> parts)
      : IndexKey{tag, parts} {}
};

/// What one event does to the index.
struct IndexChanges {
  /// Keys that gain the event's position.
  std::vector<IndexKey> added{};
  /// Keys that lose all their positions.
  std::vector<DroppableKey> dropped{};
};

/// The index is a pure function of the events, which the log's user supplies. It is not part of
/// the stored format: a log whose index has an older version rebuilds it.
struct Indexer {
  std::uint64_t version = 0;
  IndexChanges (*changes)(const Event&) = nullptr;
};

}  // namespace meshledger::eventlog
