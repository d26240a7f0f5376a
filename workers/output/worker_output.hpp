#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "platform/formats/json/json.hpp"
#include "schema/events.hpp"
#include "workers/output/usage_meter.hpp"

namespace meshledger::workers {

struct ToolUse {
  std::string id{};
  /// As in "Bash: npm test", and cut short.
  std::string words{};
  /// Equal for two calls that do the same.
  std::size_t hash = 0;
};

/// What a worker's host has told of its run. An adapter fills it in, and it stays small however
/// much the host says.
struct WorkerOutput {
  /// Is told what a person who follows the run should see.
  std::function<void(std::string_view)> narrate = [](std::string_view /*text*/) {};
  /// Is told of each tool call, with its id if it has one. It may yet be denied.
  using ToolListener =
      std::function<void(std::string_view name, const Json& input, std::string_view id)>;
  ToolListener note_tool{};
  /// Before the host was started.
  Time began_at = system_time();

  /// Without any, the answer is the standard output as it stands.
  bool has_events = false;
  /// The host said that the model had ended its turn.
  bool has_finished = false;
  /// The host could not find the session that it was to resume.
  bool has_lost_session = false;
  /// The host is repeating what its session did before this run.
  bool is_replaying = false;
  /// Past the limit on output by a little, if the answer is.
  std::string answer{};
  /// Of one that was given whole.
  std::string end_of_answer{};
  /// The start of a line that the host is streaming in pieces.
  std::string unfinished_line{};
  std::size_t tool_calls = 0;
  bool has_subagents = false;

  /// The ids of the denied calls.
  std::set<std::string> denied_calls{};
  /// Calls that an earlier reading of the same stream found denied. They are never told as uses.
  std::set<std::string> calls_denied_later{};
  /// The last calls, since a denial or a result may give only the id.
  std::deque<ToolUse> recent_calls{};
  /// What a host that tells of a call in several parts has told of each that has not ended.
  std::map<std::string, JsonObject> open_calls{};
  /// The call that failed last, and how many times in a row. Any other call starts the count again.
  ToolUse failing_call{};
  std::size_t failures_in_a_row = 0;

  std::optional<std::string> session{};
  std::optional<std::string> agent{};
  /// Each that did the work, once.
  std::vector<std::string> models{};
  UsageMeter meter{};

  /// The host's own word that the run failed.
  std::optional<std::string> failure{};
  /// How it broke its protocol or could not be held to a budget, in words after "the worker".
  std::optional<std::string> breach{};
  /// The host stopped itself at the limit that it was given.
  bool has_hit_budget = false;
  /// With which the model's provider refused.
  std::optional<int> http_status{};
  /// The host said, apart from any error, that the account is at a usage limit, or until when.
  bool is_at_usage_limit = false;
  std::optional<Time> limit_resets_at{};
  /// Why the run cannot be trusted to be the one that was asked for.
  std::optional<std::string> doubt{};
  /// The end of the standard error, without the host's routine log.
  std::string remarks{};
  /// Lines of it that tell of an error, which may or may not be this run's.
  std::vector<std::string> complaints{};
  /// Codes and messages. Denials come first, so that no others crowd them out.
  std::vector<std::pair<std::string, std::string>> warnings{};

  /// Adds to the answer.
  void say(std::string_view text);
  /// The same for a piece of a message. Each line is narrated once it is whole.
  void say_piece(std::string_view piece);
  void finish_line();
  /// For a host that gives its final answer whole.
  void set_answer(std::string_view text);
  void use_tool(std::string_view name, const Json& input, const Json& call = nullptr);
  /// A host may tell of one call's denial several times.
  void deny_tool(std::string_view name, const Json& input, const Json& call = nullptr);
  /// These two tell how a call ended: one that `use_tool` was given with its id, or any.
  void end_call(const Json& call, bool has_failed);
  void end_call(std::string_view name, const Json& input, bool has_failed);
  /// The call that the worker keeps repeating, though it always fails.
  std::optional<std::string> stuck_on() const;
  /// The first id stands.
  void name_session(const Json& id);
  void name_model(std::string_view model);
  /// The session is lost if the host did no work, and said this phrase on standard error.
  void detect_lost_session(std::string_view phrase);
  void fail(std::string_view message, const Json& status = nullptr);
  void remark(std::string_view line);
  void warn(std::string_view code, std::string_view message);
};

}  // namespace meshledger::workers
