#include "workers/runtimes/reset_time.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>
#include <string>
#include <utility>

#include "platform/formats/unicode.hpp"

namespace meshledger::workers {
namespace {

/// Empty if the phrase is absent.
std::string_view words_after(std::string_view phrase, std::string_view text) {
  const auto start = text.find(phrase);
  return start == std::string_view::npos ? "" : text.substr(start + phrase.size());
}

std::optional<double> take_number(std::string_view& text) {
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

std::string_view take_any_of(std::string_view characters, std::string_view& text) {
  const auto taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

/// As in "4 days 3 hours" and "6m1.5s".
std::optional<Duration> span_at_start_of(std::string_view text) {
  using Unit = std::pair<std::string_view, double>;
  constexpr std::array units{Unit{"ms", 0.001}, Unit{"mil", 0.001}, Unit{"s", 1},
                             Unit{"m", 60},     Unit{"h", 3600},    Unit{"d", 86400}};
  double seconds = 0;
  while (const auto count = take_number(text)) {
    take_any_of(" ", text);
    const auto word = take_any_of("abcdefghijklmnopqrstuvwxyz", text);
    const auto* unit = std::ranges::find_if(
        units, [word](const Unit& each) { return word.starts_with(each.first); });
    if (unit == units.end()) break;
    seconds += *count * unit->second;
    take_any_of(", ", text);
  }
  return span_of_seconds(seconds);
}

/// Codex leaves out today's date, and the seconds, so the limit may last to the end of that minute.
std::optional<Time> local_time_at_start_of(const std::string& text, Time now) {
  const std::time_t present = to_seconds(now);
  for (const auto* format : {"%I:%M %p", "%b %dst, %Y %I:%M %p", "%b %dnd, %Y %I:%M %p",
                             "%b %drd, %Y %I:%M %p", "%b %dth, %Y %I:%M %p"}) {
    std::tm parts{};
    localtime_r(&present, &parts);
    if (strptime(text.c_str(), format, &parts) == nullptr) continue;
    parts.tm_sec = 0;
    parts.tm_isdst = -1;
    return Time{std::chrono::seconds{std::mktime(&parts)}} + std::chrono::minutes{1};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Time> reset_time_in(std::string_view message, Time now) {
  const auto text = folded(message);
  if (const auto span = span_at_start_of(words_after("try again in ", text))) return now + *span;
  auto stamp = words_after("limit reached|", text);
  if (const auto since_epoch = span_of_seconds(take_number(stamp).value_or(0)))
    return Time{*since_epoch};
  return local_time_at_start_of(std::string{words_after("try again at ", text)}, now);
}

std::optional<Duration> span_of_seconds(double seconds) {
  constexpr double absurd = 1e11;
  const bool is_reasonable = seconds > 0 && seconds < absurd;
  if (!is_reasonable) return std::nullopt;
  return std::chrono::ceil<Duration>(std::chrono::duration<double>{seconds});
}

}  // namespace meshledger::workers
