#pragma once

#include <initializer_list>
#include <string_view>

#include "eventlog/index.hpp"

/// The types of index keys. A feature declares its own tags and keys with them, in its own file:
///
///     const Tag<RunOpened> run_tag{'r', 'o'};
///     Key<RunOpened> run(const RunId& id) { return {run_tag, {id.str()}}; }
///
/// Changing a tag, or the events that a key lists, means raising the version of `indexer`.
namespace meshledger::mesh {

/// A tag that no other in the program equals. Tags are constants at namespace scope, so a second
/// one with the same letters ends the program before `main`, with a message that names them.
class UniqueTag : public eventlog::IndexTag {
 public:
  /// Few single letters are left, so keep them for keys that are written with every message.
  explicit UniqueTag(char letter) noexcept : IndexTag{letter} { reserve(); }
  UniqueTag(char feature, char letter) noexcept : IndexTag{feature, letter} { reserve(); }

 private:
  void reserve() const noexcept;
};

/// The tag of a Key.
template <class Kind>
struct Tag : UniqueTag {
  using UniqueTag::UniqueTag;
};

/// The tag of a PresentKey.
template <class Kind>
struct PresentTag : UniqueTag {
  using UniqueTag::UniqueTag;
};

/// A key that never loses a position, so that it also tells what was true at any earlier point.
class HistoryKey : public eventlog::IndexKey {
 protected:
  HistoryKey(const UniqueTag& tag, std::initializer_list<std::string_view> parts)
      : IndexKey{tag, parts} {}
};

/// A HistoryKey that lists events of one kind. A `Key<Body>` lists several kinds.
template <class Kind>
struct Key : HistoryKey {
  Key(const Tag<Kind>& tag, std::initializer_list<std::string_view> parts)
      : HistoryKey{tag, parts} {}
};

/// A key that later events can empty, such as the queue of attempts. It tells only what is true at
/// the end of the log, so a rule, which is decided again later, must not depend on it.
template <class Kind>
struct PresentKey : eventlog::DroppableKey {
  PresentKey(const PresentTag<Kind>& tag, std::initializer_list<std::string_view> parts)
      : DroppableKey{tag, parts} {}
};

}  // namespace meshledger::mesh
