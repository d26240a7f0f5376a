#include "bridges/notices/notice.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "platform/formats/gist.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::notices {
namespace {

struct Plural {
  std::string_view news;
  std::string_view command;
};

/// By kind.
constexpr auto plurals = std::to_array<Plural>({
    {.news = "questions wait for an answer", .command = "meshledger status"},
    {.news = "approvals are waiting", .command = "meshledger approve"},
    {.news = "budgets are running out", .command = "meshledger status"},
    {.news = "workers or tasks failed", .command = "meshledger status"},
    {.news = "messages have come", .command = "meshledger inbox"},
    {.news = "runs or fleets have ended", .command = "meshledger status"},
});

}  // namespace

std::string Notice::body() const {
  return fmt::format("{}{}{}", text, text.empty() ? "" : "\n", fmt::join(commands, "\n"));
}

std::string excerpt_of(std::string_view words) {
  // Masking comes before the cut, which could leave too little of a credential to recognise.
  auto line = workers::without_credentials(start_of(words, limits::log_line_bytes));
  std::ranges::replace_if(
      line, [](char each) { return each == '\n' || each == '\r' || each == '\t'; }, ' ');
  return cut(printable(trimmed(line)), limits::notice_characters);
}

std::string error_excerpt_of(std::string_view error) {
  return excerpt_of(
      gist_of(workers::without_credentials(std::string{error}), limits::notice_characters));
}

std::string name_excerpt_of(std::string_view name) {
  return cut(excerpt_of(name), limits::notice_name_characters);
}

Notice summary_of(const std::vector<Notice>& notices) {
  const auto& first = notices.at(0);
  const auto& [news, command] = plurals.at(static_cast<std::size_t>(first.kind));
  return {.kind = first.kind,
          .title = fmt::format("{} {}", notices.size(), news),
          .text = cut(fmt::format("The first: {}. {}", first.title, first.text),
                      limits::notice_characters),
          .commands = {std::string{command}}};
}

Notice trial_notice() {
  return {.kind = Notice::Kind::trial,
          .title = "A trial notice from meshledger",
          .text = "Questions, approvals, failures and finished runs will reach you like this.",
          .commands = {"meshledger status"}};
}

}  // namespace meshledger::notices
