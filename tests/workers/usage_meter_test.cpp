#include "workers/output/usage_meter.hpp"

#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

workers::UsageByModel totals_of(std::uint64_t tokens) {
  return {{"m", {.input_tokens = tokens, .cost = tokens}}};
}

TEST_CASE("a request that is told twice, and again in the totals, counts once") {
  workers::UsageMeter meter;
  meter.add_request("m", {.input_tokens = 10}, "first");
  meter.add_request("m", {.input_tokens = 10}, "first");
  CHECK(workers::sum_of(meter.used()) == Usage{.input_tokens = 10});
  meter.set_totals(totals_of(10));
  CHECK(meter.used() == totals_of(10));
  meter.add_request("m", {.input_tokens = 5}, "second");
  CHECK(workers::sum_of(meter.used()).tokens() == 15);
}

TEST_CASE("a resumed session counts from its baseline, unless its host has begun again") {
  workers::UsageMeter meter;
  meter.set_baseline(totals_of(100));
  SECTION("it goes on") {
    meter.set_totals(totals_of(130));
    CHECK(meter.used() == totals_of(30));
  }
  SECTION("it begins again") {
    meter.set_totals(totals_of(30));
    meter.set_totals(totals_of(130));
    CHECK(meter.used() == totals_of(130));
  }
}

}  // namespace
}  // namespace meshledger::testing
