#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace meshledger::notices {

/// What a person is told. Its strings are printable lines of a bounded length. The title and the
/// text may quote an agent, and the commands never do.
struct Notice {
  /// The most urgent first.
  enum class Kind : std::uint8_t { question, approval, budget, failure, message, run, trial };
  static constexpr auto kind_names = std::to_array<std::string_view>(
      {"question", "approval", "budget", "failure", "message", "run", "trial"});

  Kind kind{};
  std::string title;
  std::string text;
  /// What to type to deal with it.
  std::vector<std::string> commands;

  std::string_view kind_name() const { return kind_names.at(static_cast<std::size_t>(kind)); }
  /// The text and the commands, a line each.
  std::string body() const;
};

/// The start of someone's words on one line, without whatever looks like a credential.
std::string excerpt_of(std::string_view words);
/// The same for an error, of which it keeps the first line and the last.
std::string error_excerpt_of(std::string_view error);
/// The same for a name or a role.
std::string name_excerpt_of(std::string_view name);

/// One notice in place of several of the same kind.
Notice summary_of(const std::vector<Notice>& notices);

Notice trial_notice();

}  // namespace meshledger::notices
