#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace meshledger::approvals {

/// A pattern under a policy's `paths`. It is read as in CODEOWNERS and .gitignore: one with a slash
/// before its end starts at the top of the repository, any other fits at every depth, and one that
/// fits a folder covers all that lies in it.
class PathPattern {
 public:
  /// Throws std::invalid_argument, with the cause, for a text that would silently match no file.
  explicit PathPattern(std::string text);

  /// As it was written.
  const std::string& text() const { return text_; }
  /// How many patterns its braces stand for.
  std::size_t size() const { return globs_.size(); }

  /// One of `files` that it covers. They are paths as git gives them.
  std::optional<std::string> first_among(std::span<const std::string> files) const;

 private:
  std::string text_;
  /// Each from the top of the repository.
  std::vector<std::string> globs_;
};

}  // namespace meshledger::approvals
