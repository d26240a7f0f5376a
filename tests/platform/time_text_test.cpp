#include "platform/formats/time_text.hpp"

#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("times show in UTC, and durations in their largest unit") {
  CHECK(format_time(from_milliseconds(1'709'251'199'999)) == "2024-02-29 23:59:59");
  CHECK(format_time(from_milliseconds(1'800'000'000'000'000)) == "59009-09-24 08:00:00");
  CHECK(format_duration(999ms) == "999ms");
  CHECK(format_duration(1500ms) == "1.5s");
  CHECK(format_duration(90s) == "1.5m");
  CHECK(format_duration(36h) == "36.0h");
}

}  // namespace
}  // namespace meshledger::testing
