#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "platform/formats/json/json.hpp"

namespace meshledger::workers {

/// What a call of a host's own tool does to files. Any other tool has neither command nor paths.
struct ToolCall {
  /// Knows the tools of Claude Code, Codex and OpenCode.
  static ToolCall of(std::string_view name, const Json& input);

  /// Of a shell: its line, where it runs if it says, and whether it goes on after the call.
  std::optional<std::string> command{};
  std::optional<std::string> directory{};
  bool is_in_background = false;

  /// Of an edit tool: the files as it names them, and what it puts there.
  std::vector<std::string> paths{};
  std::vector<std::string> texts{};
  /// The texts may begin and end in the middle of a line.
  bool has_fragments = false;
};

/// Tells the lines that an edit tool wrote from those that a person or a formatter did meanwhile.
class WrittenText {
 public:
  void add(const ToolCall& call);
  /// True for every line after a call that did not say what it wrote.
  bool has(std::string_view line) const;

 private:
  /// All without white space.
  std::unordered_set<std::string> lines_;
  std::vector<std::string> fragment_ends_;
  std::string whole_;
  bool is_unknown_ = false;
};

}  // namespace meshledger::workers
