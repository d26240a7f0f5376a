#include "workers/worktrees/commit_message.hpp"

#include <sstream>

#include <boost/algorithm/string/trim.hpp>

#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::workers {
namespace {

/// The first sentence if that fits, and otherwise the words that do.
std::string subject_from(const std::string& line) {
  const auto start = first_characters(line, limits::subject_characters + 1);
  if (const auto stop = start.find(". "); stop != std::string::npos && stop > start.size() / 4)
    return start.substr(0, stop);
  const auto words = first_characters(line, limits::subject_characters - 3);
  const auto gap = words.rfind(' ');
  return words.substr(0, gap != std::string::npos && gap > words.size() / 2 ? gap : words.size()) +
         "...";
}

}  // namespace

std::string commit_message_from(std::string_view text) {
  std::istringstream lines{trimmed(text)};
  std::string first;
  std::getline(lines, first);
  first = printable(boost::trim_right_copy(first));
  std::string body;
  for (std::string line; std::getline(lines, line);) {
    boost::trim_right(line);
    if (!line.empty() || !body.empty()) body += line.empty() ? "\n" : printable_lines(line);
  }
  if (characters_of(first).size() > limits::subject_characters)
    return fmt::format("{}\n\n{}\n{}", subject_from(first), first, body);
  return body.empty() ? first + '\n' : fmt::format("{}\n\n{}", first, body);
}

}  // namespace meshledger::workers
