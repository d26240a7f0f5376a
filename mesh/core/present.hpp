#pragma once

#include <vector>

#include "mesh/core/history.hpp"

namespace meshledger::mesh {

/// The whole log, in which keys that hold only the present can be looked up too. A History gives no
/// way to one, so nothing that the verifier decides again can depend on those keys.
class Present : public History {
 public:
  /// `log` must outlive this. After a batch has grown, make another.
  explicit Present(const eventlog::Snapshot& log) : History{log} {}
  /// Leaves out the events from `end` on. A key that they emptied stays empty.
  Present(const eventlog::Snapshot& log, Position end) : History{log, end} {}

  using History::all;
  using History::has;
  using History::positions;

  bool has(const eventlog::DroppableKey& key) const { return lists_any(key); }

  /// Oldest first.
  template <class Kind>
  std::vector<Fact<Kind>> all(const PresentKey<Kind>& key,
                              Reading reading = Reading::typed_fields) const {
    return facts_at<Kind>(positions(key), reading);
  }

  std::vector<Position> positions(const eventlog::DroppableKey& key) const { return listed(key); }
};

}  // namespace meshledger::mesh
