#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "inspect/json.hpp"

namespace meshledger::runtime {

/// What a worker's host has told of its run. An adapter fills it in, and it stays small however
/// much the host says.
struct Testimony {
  /// Is told what a person who follows the run should see.
  std::function<void(std::string_view)> narrate = [](std::string_view /*text*/) {};

  /// Without any, the answer is the standard output as it stands.
  bool has_events = false;
  /// The host said that the model had ended its turn.
  bool has_finished = false;
  /// Past the limit on output by a little, if the answer is.
  std::string answer{};
  /// Of one that was given whole.
  std::string end_of_answer{};
  std::size_t tool_calls = 0;

  std::optional<std::string> session{};
  std::optional<std::string> agent{};
  /// Each that did the work, once.
  std::vector<std::string> models{};
  std::optional<Usage> usage{};

  /// The host's own word that the run failed.
  std::optional<std::string> failure{};
  /// With which the model's provider refused.
  std::optional<int> http_status{};
  /// Why the run cannot be trusted to be the one that was asked for.
  std::optional<std::string> doubt{};
  /// The end of the standard error, without the host's routine log.
  std::string remarks{};
  /// Lines of it that tell of an error, which may or may not be this run's.
  std::vector<std::string> complaints{};
  /// Codes and messages.
  std::vector<std::pair<std::string, std::string>> warnings{};

  /// Adds to the answer.
  void say(std::string_view text);
  /// For a host that gives its final answer whole.
  void set_answer(std::string_view text);
  void use_tool(std::string_view name, const Json& input);
  /// The first id stands.
  void name_session(const Json& id);
  void name_model(std::string_view model);
  /// Figures that are absent, or absurd, count as nothing.
  void add_usage(std::initializer_list<Json> input_tokens,
                 std::initializer_list<Json> output_tokens, const Json& dollars = nullptr);
  void fail(std::string_view message, const Json& status = nullptr);
  void remark(std::string_view line);
  void warn(std::string_view code, std::string_view message);
};

}  // namespace meshledger::runtime
