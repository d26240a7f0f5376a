#include "schema/ids.hpp"

#include <regex>

#include "platform/formats/time.hpp"
#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

TEST_CASE("ids are version 7 UUIDs that begin with the time and ascend") {
  const auto before = to_milliseconds(system_time());
  auto last = fresh_uuid();
  CHECK(std::regex_match(
      last, std::regex{"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"}));
  CHECK(std::stoll(last.substr(0, 8) + last.substr(9, 4), nullptr, 16) >= before);

  int descents = 0;
  for (int count = 0; count < 20'000; ++count) {
    const auto next = fresh_uuid();
    if (next <= std::exchange(last, next)) ++descents;
  }
  CHECK(descents == 0);
}

}  // namespace
}  // namespace meshledger::testing
