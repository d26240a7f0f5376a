#include "runtime/supervision/secrets.hpp"

#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

TEST_CASE("a secret is taken out of a stream wherever the stream is divided") {
  const std::string_view stream = "ababac x abac ab";
  for (std::size_t first = 0; first <= stream.size(); ++first) {
    for (std::size_t second = first; second <= stream.size(); ++second) {
      runtime::Censor censor{"abac"};
      auto passed = censor.pass(stream.substr(0, first));
      passed += censor.pass(stream.substr(first, second - first));
      passed += censor.pass(stream.substr(second));
      CHECK(passed + censor.finish() == "ab[removed] x [removed] ab");
    }
  }
}

TEST_CASE("what looks like a credential is masked, and other words are not") {
  const auto [text, masked] = GENERATE(table<const char*, const char*>({
      {"Authorization: Bearer abc.def-123 sent", "Authorization: Bearer [removed] sent"},
      {"OPENAI_API_KEY=hunter22 x", "OPENAI_API_KEY=[removed] x"},
      {R"({"password": "hunter22"})", R"({"password": "[removed]"})"},
      {"bad key sk-ant-api03-AbCdEf012345", "bad key [removed]"},
      {"mlh_0123456789 or mls_0123456789", "[removed] or [removed]"},
      {"https://me:hunter22@example.com/x", "https://me:[removed]@example.com/x"},
      {"http://localhost:8080/task-list", "http://localhost:8080/task-list"},
      {"the token limit was reached", "the token limit was reached"},
  }));
  CHECK(runtime::without_credentials(text) == masked);
}

}  // namespace
}  // namespace meshledger::testing
