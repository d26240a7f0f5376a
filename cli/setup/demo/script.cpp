#include "cli/setup/demo/script.hpp"

#include <algorithm>
#include <stdexcept>

#include "cli/client.hpp"
#include "settings/project.hpp"

namespace meshledger::cli::demo {
namespace {

constexpr std::string_view source_file = "upload.sh";

constexpr std::string_view first_source = R"(upload() {
  send "$1"
}
)";

constexpr std::string_view careless_source = R"(upload() {
  for try in 1 2 3; do
    if send "$1"; then break; fi
  done
}
)";

constexpr std::string_view mended_source = R"(upload() {
  for try in 1 2 3; do
    if send "$1"; then return 0; fi
  done
  return 1
}
)";

constexpr std::string_view test_source = R"(. ./upload.sh
send() { true; }
upload a.txt || { echo "FAIL: a good upload was reported as lost"; exit 1; }
send() { false; }
! upload a.txt || { echo "FAIL: a lost upload was reported as sent"; exit 1; }
)";

}  // namespace

void write_project(const Path& top, std::string_view approvers) {
  create_directories(top / ".meshledger");
  write_file(top / source_file, first_source);
  write_file(top / "test.sh", test_source);
  write_file(top / settings::Project::path, "tests:\n  unit: sh test.sh\n");
  write_file(top / ".meshledger/policy.yaml",
             fmt::format("{}tests: [unit]\nallow_rebase_and_squash: true\n", approvers));
}

std::string play_author(std::string_view prompt, const Settings& settings) {
  if (prompt.find("FAIL: a lost upload") == std::string_view::npos) {
    write_file(source_file, careless_source);
    return "Uploads are tried three times.\nAll tests pass.";
  }
  write_file(source_file, mended_source);
  const auto run = Client{settings}.call("run_tests");
  const auto has_passed = [](const Json& test) { return test.at("status") == "passed"; };
  if (!std::ranges::all_of(as_array(run.at("tests")), has_passed))
    throw std::runtime_error{"the tests still fail"};
  return "An upload now fails after its third try.";
}

}  // namespace meshledger::cli::demo
