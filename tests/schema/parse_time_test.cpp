#include "schema/parse_time.hpp"

#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a bound is epoch milliseconds, a UTC date, or a time with its zone") {
  const auto [text, expected] = GENERATE(table<const char*, std::int64_t>({
      {"0", 0},
      {"20260131", 20'260'131},
      {"9007199254740991", 9'007'199'254'740'991},
      {"2024-02-29", 1'709'164'800'000},
      {"2024-02-29T00:00:01Z", 1'709'164'801'000},
      {"2024-02-29T00:00:00.5Z", 1'709'164'800'500},
      {"2024-02-29T00:00:00.123999Z", 1'709'164'800'123},
      {"2024-02-29T05:30:00+05:30", 1'709'164'800'000},
      {"2024-02-28T16:00:00-08:00", 1'709'164'800'000},
  }));
  CHECK(to_milliseconds(*parse_time(text)) == expected);
}

TEST_CASE("a bound may be a while ago") {
  const auto now = from_milliseconds(1'800'000'000'000);
  const auto [text, ago] = GENERATE(table<const char*, Duration>(
      {{"90s", 90s}, {"15m", 15min}, {"2h", 2h}, {"7d", 168h}, {"1w", 168h}}));
  CHECK(*parse_time(text, now) == now - ago);
}

TEST_CASE("a bound that is impossible or ambiguous is refused with its cause") {
  const auto [text, cause] = GENERATE(table<const char*, const char*>({
      {"2025-02-29", "exists"},
      {"2024-13-01", "exists"},
      {"2024-01-01T24:00:00Z", "exists"},
      {"2024-01-01T00:00:60Z", "exists"},
      {"2024-01-01T00:00:00+24:00", "exists"},
      {"2024-01-01T00:00:00", "no zone"},
      {"9007199254740992", "2^53"},
      {"01/02/2024", "is no time"},
      {"2024-01-01T00:00:00.5", "no zone"},
      {"2024-01-01T00:60:00Z", "exists"},
      {"2024-01-01T00:00:00-00:60", "exists"},
      {"2024-1-01", "is no time"},
      {"2024-01-01Z", "is no time"},
      {"2024-01-01T00:00Z", "is no time"},
      {"2024-01-01 00:00:00Z", "is no time"},
      {"2024-01-01T00:00:00.Z", "is no time"},
      {"2024-01-01T00:00:00z", "is no time"},
      {"2024-01-01T00:00:00+0200", "is no time"},
      {"2024-01-01T00:00:00Z+02:00", "is no time"},
      {"2024-01-01T00:00:00.00000000000000000000000000000000000000000000Z", "is no time"},
      {"-5", "is no time"},
      {"", "is no time"},
  }));
  CHECK_THAT(parse_time(text).refusal().message, mentions(cause));
}

}  // namespace
}  // namespace meshledger::testing
