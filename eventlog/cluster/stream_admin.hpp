#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "schema/codec/cluster.hpp"

/// A ledger's stream as JetStream administers it. Both operations throw Unreachable.
namespace meshledger::eventlog {

struct StreamStatus {
  struct Server {
    std::string name;
    bool is_leader = false;
    /// It has all that the leader has.
    bool is_current = false;
  };

  std::string subject;
  /// How many events its ledger had when it was made, which are the first that it holds.
  Position initial_end;
  std::uint64_t last_sequence = 0;
  std::int64_t replicas = 0;
  /// Empty for a server that is in no cluster.
  std::vector<Server> servers;
  /// With the other servers that the cluster told of, after the given ones.
  StreamAddress address;
};

/// Makes the stream for a log of `end` events with that root, unless it is there for just that log.
/// By default it has 3 replicas, or 1 on a server that is in no cluster.
StreamStatus create_stream(const StreamAddress& address, Position end, const Digest& root,
                           std::optional<std::int64_t> replicas, Duration timeout);

/// Throws std::runtime_error if there is no such stream, or it is not a ledger's.
StreamStatus look_up_stream(const StreamAddress& address, Duration timeout);

}  // namespace meshledger::eventlog
