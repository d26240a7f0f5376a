#pragma once

#include "mesh/routing/directory.hpp"
#include "platform/sqlite/sqlite.hpp"

namespace meshledger::projections {

/// Keeps the capabilities and track records of one database in memory. Reading them all anew for
/// each question would take longer than answering it.
class Router {
 public:
  /// First reads the rows that have changed.
  std::vector<mesh::Match> matches_for(sqlite::Database& database,
                                       const mesh::RoutingQuestion& question);

 private:
  void read_capabilities(sqlite::Database& database);
  void read_track_records(sqlite::Database& database);

  mesh::Directory directory_;
  /// The positions of the last rows that were read.
  std::int64_t last_capability_ = 0;
  std::int64_t last_outcome_ = 0;
};

}  // namespace meshledger::projections
