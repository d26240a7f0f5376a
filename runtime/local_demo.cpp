#include "runtime/local_demo.hpp"

#include <iterator>
#include <span>
#include <sstream>

#include <fmt/ranges.h>

#include "inspect/json.hpp"

namespace meshledger::runtime {

Runtime local_demo(const Path& program) {
  return {.id = "local-demo", .program = program, .arguments = {"local-demo"}};
}

std::string local_demo_answer(std::string_view prompt) {
  constexpr std::size_t quoted_words = 8;
  std::istringstream stream{std::string{prompt}};
  const std::vector words(std::istream_iterator<std::string>{stream}, {});
  const auto opening = std::span{words}.first(std::min(words.size(), quoted_words));
  return to_text(object_of({
      {"worker", "local-demo"},
      {"model", nullptr},
      {"note", "This is no model. It counted the words of the task, and did not do it."},
      {"task_received", prompt},
      {"result", fmt::format("{} words, beginning: {}", words.size(), fmt::join(opening, " "))},
  }));
}

}  // namespace meshledger::runtime
