#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "platform/formats/time.hpp"

/// The tables of handover.fbs, which says what their fields mean.
namespace meshledger {

struct AttemptControls {
  bool is_cancelled = false;
  bool is_abandoned = false;
  bool is_parked = false;
  std::optional<Duration> timeout{};
};

struct WorktreeStart {
  std::string origin;
  std::string base;
};

struct SavedOutcome {
  std::string ending;
  std::string task_report;
  bool may_repeat = false;
  std::uint8_t refusal = 0;
  std::optional<Time> reset_time{};
  std::optional<std::string> session{};
  std::optional<WorktreeStart> worktree{};
};

std::string encode_controls(const AttemptControls& controls);
std::string encode_outcome(const SavedOutcome& outcome);

/// These throw DamagedLedger if `bytes` are no such table.
AttemptControls decode_controls(const std::string& bytes);
SavedOutcome decode_outcome(const std::string& bytes);

}  // namespace meshledger
