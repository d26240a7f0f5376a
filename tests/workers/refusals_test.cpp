#include "workers/runtimes/refusals.hpp"

#include <ctime>

#include "tests/support/catch.hpp"
#include "workers/runtimes/reset_time.hpp"

namespace meshledger::testing {
namespace {

TEST_CASE("Codex's refusals are told from a worker's own errors, and by whether they pass") {
  using enum workers::ProviderRefusal;
  const auto [text, refusal] = GENERATE(table<const char*, workers::ProviderRefusal>({
      {"Quota exceeded. Check your plan and billing details.", for_good},
      {"Your workspace is out of credits. Add credits to continue.", for_good},
      {"You hit your spend cap set in your workspace.", for_good},
      {"To use Codex with your ChatGPT plan, upgrade to Plus", for_good},
      {"Your access token could not be refreshed. Please log out and sign in again.", for_good},
      {"Missing environment variable: `OPENAI_API_KEY`.", for_good},
      {"Selected model is at capacity. Please try a different model.", for_now},
      {"Policy-restricted capacity is unavailable. Please try again later.", for_now},
      {"We’re currently experiencing high demand, which may cause temporary errors.", for_now},
      {"stream disconnected before completion: stream closed", for_now},
      {"You’ve hit your usage limit. Try again at 3:45 PM.", usage_limit},
      {"rate limit exceeded: Please try again in 11.054s.", usage_limit},
      {"the disk usage limit was exceeded", none},
      {"Codex ran out of room in the model's context window.", none},
      {"cp: cannot create 'a': Disk quota exceeded", none},
      {"the queue is at capacity", none},
  }));
  CAPTURE(text);
  CHECK(workers::refusal_in(text) == refusal);
}

TEST_CASE("a status of 429 is a usage limit, unless the account is empty") {
  using enum workers::ProviderRefusal;
  CHECK(workers::refusal_by(429, "Too many requests") == usage_limit);
  CHECK(workers::refusal_by(429, "Insufficient balance") == for_good);
  CHECK(workers::refusal_by(400, "You have reached your specified API usage limits") ==
        usage_limit);
  CHECK(workers::refusal_by(503, "Overloaded") == for_now);
}

TEST_CASE("the reset time is read from each of the hosts' ways of giving it") {
  using namespace std::chrono_literals;
  const auto local = [](int day, int hour, int minute) {
    std::tm parts{};
    parts.tm_year = 127;
    parts.tm_mday = day;
    parts.tm_hour = hour;
    parts.tm_min = minute;
    parts.tm_isdst = -1;
    return Time{std::chrono::seconds{std::mktime(&parts)}};
  };
  const auto now = local(1, 9, 0);
  const auto reset_in = [now](std::string_view text) { return workers::reset_time_in(text, now); };
  CHECK(reset_in("Upgrade to Pro or try again at 3:45 PM.") == local(1, 15, 46));
  CHECK(reset_in("Try again at Jan 2nd, 2027 12:05 AM.") == local(2, 0, 6));
  CHECK(reset_in("Try again at Jan 13th, 2027 12:05 PM.") == local(13, 12, 6));
  CHECK(reset_in("Try again in 4 days 3 hours 2 minutes.") == now + 99h + 2min);
  CHECK(reset_in("Please try again in 6m1.5s.") == now + 361'500ms);
  CHECK(reset_in("Claude AI usage limit reached|1798761600") == Time{1'798'761'600s});
  for (const auto* text :
       {"Try again later.", "try again in nan s", "try again at 25:00", "try again in 3 tries"})
    CHECK_FALSE(reset_in(text));
}

}  // namespace
}  // namespace meshledger::testing
