#include "runtime/testimony.hpp"

#include <algorithm>
#include <cmath>

#include "schema/limits.hpp"
#include "schema/unicode.hpp"

namespace meshledger::runtime {
namespace {

/// A character more than is stored, which shows that the answer was longer.
constexpr std::size_t kept_bytes = limits::output_bytes + 4;

std::uint64_t count_in(const Json& figure, double scale = 1) {
  constexpr double absurd = 1e15;
  const auto count = number_in(figure).value_or(0) * scale;
  return count > 0 && count < absurd ? static_cast<std::uint64_t>(std::llround(count)) : 0;
}

}  // namespace

void Testimony::say(std::string_view text) {
  narrate(text);
  if (answer.size() <= limits::output_bytes) answer += text.substr(0, kept_bytes);
}

void Testimony::set_answer(std::string_view text) {
  answer = text.substr(0, kept_bytes);
  end_of_answer = text.substr(text.size() - std::min(text.size(), limits::payload_bytes));
}

void Testimony::use_tool(std::string_view name, const Json& input) {
  constexpr std::size_t shown_bytes = 300;
  ++tool_calls;
  narrate(fmt::format("→ {} {}", name, start_of(to_text(input), shown_bytes)));
}

void Testimony::name_session(const Json& id) {
  if (!session && id.is_string()) session = start_of(id.get_string(), limits::id_bytes);
}

void Testimony::name_model(std::string_view model) {
  // A second one is enough to show that they differ, and the last is the one to record.
  auto name = start_of(model, limits::model_bytes);
  if (name.empty() || std::ranges::count(models, name) > 0) return;
  if (models.size() == 2) models.pop_back();
  models.push_back(std::move(name));
}

void Testimony::add_usage(std::initializer_list<Json> input_tokens,
                          std::initializer_list<Json> output_tokens, const Json& dollars) {
  if (std::ranges::none_of(input_tokens, &Json::is_number)) return;
  auto sum = usage.value_or(Usage{});
  for (const auto& figure : input_tokens) sum.input_tokens += count_in(figure);
  for (const auto& figure : output_tokens) sum.output_tokens += count_in(figure);
  if (dollars.is_number()) sum.cost = sum.cost.value_or(0) + count_in(dollars, 1e6);
  usage = sum;
}

void Testimony::fail(std::string_view message, const Json& status) {
  narrate(fmt::format("error: {}", message));
  failure = start_of(message, limits::remark_bytes);
  if (const auto code = count_in(status); code >= 400 && code < 600)
    http_status = static_cast<int>(code);
}

void Testimony::remark(std::string_view line) {
  narrate(line);
  remarks.append(line).push_back('\n');
  // Trimming only now and then keeps a flood of short lines cheap.
  if (remarks.size() > 4 * limits::remark_bytes)
    remarks.erase(0, remarks.size() - (2 * limits::remark_bytes));
}

void Testimony::warn(std::string_view code, std::string_view message) {
  if (warnings.size() < limits::diagnostics)
    warnings.emplace_back(code, start_of(message, limits::diagnostic_bytes));
}

}  // namespace meshledger::runtime
