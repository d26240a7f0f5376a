#pragma once

#include <string>

#include "platform/formats/json/json.hpp"
#include "schema/events/landing.hpp"

/// A test run as every result, command and prompt shows it.
namespace meshledger {

/// `[{name, status, exit_code, duration_ms, commit, tree}]`, and `flaky` where that is so.
JsonArray json_of_tests(const TestsRan& run);

/// As in "unit passed in 1.2s" or "lint failed (exit 1) in 300ms". It is safe to print.
std::string describe(const TestResult& result);
/// Those of a failed setup, or else of all the tests, on one line.
std::string describe(const TestsRan& run);

}  // namespace meshledger
