#pragma once

#include <functional>
#include <string>
#include <vector>

#include "eventlog/cluster/nats/connection.hpp"

/// The two ways to read messages that a stream is known to have. Any of its servers may answer,
/// which is sound since a message never changes, and neither way needs a quorum to be right.
namespace meshledger::nats {

/// Asks for each of `count` messages at once. Returns those before the first that is still missing
/// at the deadline.
std::vector<std::string> fetch(Connection& connection, const std::string& stream,
                               std::uint64_t first, std::size_t count, Instant deadline);

/// Has a consumer push them, which costs a moment to set up and is then several times as fast. It
/// stops without a word at any error. Returns how many it handed to `take`.
std::uint64_t consume(Connection& connection, const std::string& stream, const std::string& subject,
                      std::uint64_t first, std::uint64_t count,
                      const std::function<void(const std::string&)>& take);

}  // namespace meshledger::nats
