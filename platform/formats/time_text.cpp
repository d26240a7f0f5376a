#include "platform/formats/time_text.hpp"

#include <array>
#include <regex>

#include <fmt/chrono.h>

namespace meshledger {
namespace {

using namespace std::chrono;

/// Longer than any time, and short enough for std::regex, which recurses on each character.
constexpr std::size_t longest_time_text = 64;

Outcome<Time> parse_milliseconds(const std::string& digits) {
  const auto count = std::stod(digits);
  if (count > latest_milliseconds) {
    return refuse(Refusal::invalid_argument, "{} is too late: epoch milliseconds end before 2^53",
                  digits);
  }
  return from_milliseconds(static_cast<std::int64_t>(count));
}

std::optional<milliseconds> span_in(std::string_view text) {
  constexpr std::array<std::pair<char, milliseconds>, 5> units{
      {{'s', 1s}, {'m', 1min}, {'h', 1h}, {'d', days{1}}, {'w', weeks{1}}}};
  for (const auto& [letter, unit] : units) {
    if (!text.ends_with(letter)) continue;
    if (const auto count = from_decimal<std::uint32_t>(text.substr(0, text.size() - 1)))
      return *count * unit;
  }
  return std::nullopt;
}

}  // namespace

std::string format_time(Time time) {
  return fmt::format("{:%F %T}", fmt::gmtime(floor<seconds>(time).time_since_epoch().count()));
}

std::string format_rfc3339(Time time) {
  auto text = format_time(time);
  text.at(text.find(' ')) = 'T';
  return fmt::format("{}.{:03}Z", text, (time - floor<seconds>(time)).count());
}

std::string format_duration(milliseconds duration) {
  const std::chrono::duration<double> exact = duration;
  if (duration < 1s) return fmt::format("{}ms", duration.count());
  if (duration < 1min) return fmt::format("{:.1f}s", exact / 1s);
  if (duration < 1h) return fmt::format("{:.1f}m", exact / 1min);
  return fmt::format("{:.1f}h", exact / 1h);
}

Outcome<Time> parse_time(std::string_view text, Time now) {
  if (const auto span = span_in(text)) return now - *span;
  static const std::regex form{
      R"((\d+)|(\d{4})-(\d\d)-(\d\d)(?:T(\d\d):(\d\d):(\d\d)(?:\.(\d+))?(Z|([+-])(\d\d):(\d\d))?)?)"};
  enum Group : std::uint8_t {
    epoch = 1,
    years,
    months,
    day_of_month,
    hour,
    minute,
    second,
    fraction,
    zone,
    sign,
    zone_hour,
    zone_minute
  };

  const std::string subject{text};
  std::smatch parts;
  if (text.size() > longest_time_text || !std::regex_match(subject, parts, form)) {
    return refuse(Refusal::invalid_argument,
                  "'{}' is no time; write epoch milliseconds, 2026-01-31, 2026-01-31T09:30:00Z, or "
                  "2h for two hours ago",
                  text);
  }
  if (parts[epoch].matched) return parse_milliseconds(subject);
  if (parts[hour].matched && !parts[zone].matched) {
    return refuse(Refusal::invalid_argument, "'{}' has no zone; add Z or an offset like +02:00",
                  text);
  }

  const auto number = [&](Group group) {
    return parts[group].matched ? std::stoi(parts[group]) : 0;
  };
  const auto date = year{number(years)} / number(months) / number(day_of_month);
  if (!date.ok() || std::max(number(hour), number(zone_hour)) > 23 ||
      std::max({number(minute), number(second), number(zone_minute)}) > 59) {
    return refuse(Refusal::invalid_argument, "'{}' is not a date and time that exists", text);
  }
  const auto offset = hours{number(zone_hour)} + minutes{number(zone_minute)};
  const milliseconds thousandths{std::stoi((parts[fraction].str() + "000").substr(0, 3))};
  return Time{sys_days{date} + hours{number(hour)} + minutes{number(minute)} +
              seconds{number(second)} + thousandths - (parts[sign] == "-" ? -offset : offset)};
}

}  // namespace meshledger
