#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "platform/os/file.hpp"
#include "schema/events/fleets.hpp"
#include "workers/sessions/tool_call.hpp"

namespace meshledger::cli::hooks {

enum class Moment : std::uint8_t {
  session_start,
  prompt,
  before_tool,
  after_tool,
  /// Only our plugin has it: one request to the model has ended.
  usage,
  subagent_stop,
  stop,
  session_end,
  other
};

/// Begins the words with which mail wakes a session, which are no prompt of its user's.
inline constexpr std::string_view own_words_mark = "[meshledger]";

/// What a host tells a hook. Claude Code and Codex share the form, and our plugin gives it for
/// OpenCode.
struct HookInput {
  static HookInput of(const Json& json);

  /// The host's name for the moment.
  std::string event{};
  Moment moment = Moment::other;
  /// Empty if the host gave none that the log could hold. A subagent has its parent's.
  SessionId session{};
  std::optional<std::string> subagent{};
  Path directory{};
  std::optional<std::string> model{};
  /// Why the session starts or ends, such as `clear`.
  std::string cause{};

  /// Absent if it came from the host or from this program, and not from the user.
  std::optional<std::string> prompt{};

  workers::ToolCall tool{};
  std::string call{};
  /// Claude Code says how long a tool ran, and what a file held just before an edit.
  std::optional<Duration> duration{};
  std::optional<std::string> original_file{};

  /// A hook has prolonged this turn already.
  bool is_prolonged = false;
  std::vector<Path> transcripts{};
  /// Of one request to the model.
  std::optional<Usage> usage{};
};

}  // namespace meshledger::cli::hooks
