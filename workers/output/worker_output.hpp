#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "platform/formats/json/json.hpp"
#include "schema/events.hpp"

namespace meshledger::workers {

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
  /// Past the limit on output by a little, if the answer is.
  std::string answer{};
  /// Of one that was given whole.
  std::string end_of_answer{};
  std::size_t tool_calls = 0;
  bool has_subagents = false;

  /// The ids of the denied calls.
  std::set<std::string> denied_calls{};
  /// Calls that an earlier reading of the same stream found denied. They are never told as uses.
  std::set<std::string> calls_denied_later{};
  /// The ids and the uses of the last calls, since a denial may give only the id.
  std::deque<std::pair<std::string, std::string>> recent_calls{};

  std::optional<std::string> session{};
  std::optional<std::string> agent{};
  /// Each that did the work, once.
  std::vector<std::string> models{};
  std::optional<Usage> usage{};

  /// The host's own word that the run failed.
  std::optional<std::string> failure{};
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
  /// For a host that gives its final answer whole.
  void set_answer(std::string_view text);
  void use_tool(std::string_view name, const Json& input, const Json& call = nullptr);
  /// A host may tell of one call's denial several times.
  void deny_tool(std::string_view name, const Json& input, const Json& call = nullptr);
  /// The first id stands.
  void name_session(const Json& id);
  void name_model(std::string_view model);
  /// Figures that are absent, or absurd, count as nothing.
  void add_usage(std::initializer_list<Json> input_tokens,
                 std::initializer_list<Json> output_tokens, const Json& dollars = nullptr);
  /// For a host that gives a running total.
  void raise_cost_to(const Json& dollars);
  /// For a host whose totals include what the session's earlier attempts used.
  void deduct_usage(const Usage& earlier);
  /// The session is lost if the host did no work, and said this phrase on standard error.
  void detect_lost_session(std::string_view phrase);
  void fail(std::string_view message, const Json& status = nullptr);
  void remark(std::string_view line);
  void warn(std::string_view code, std::string_view message);
};

}  // namespace meshledger::workers
