#pragma once

#include <optional>
#include <string>

#include "eventlog/log.hpp"
#include "mesh/core/history.hpp"

namespace meshledger::mcp {

/// A running worker is getting nowhere. Either it keeps repeating a call that fails, or it has
/// printed nothing for longer than `limits::alert_silence` and has had nothing to wait for.
struct Stall {
  bool is_silence = false;
  Time since;
  std::string description;
};

/// Output is too frequent to be an event, so only an attempt's files tell of it. Nothing for an
/// attempt on another machine.
std::optional<Stall> stall_of(const eventlog::Log& log, const mesh::History& history,
                              const mesh::Fact<AttemptStarted>& start);

}  // namespace meshledger::mcp
