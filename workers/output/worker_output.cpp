#include "workers/output/worker_output.hpp"

#include <algorithm>
#include <cmath>

#include <boost/algorithm/string/predicate.hpp>

#include "platform/formats/json/json.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/events/denials.hpp"
#include "schema/limits.hpp"

namespace meshledger::workers {
namespace {

/// A character more than is stored, which shows that the answer was longer.
constexpr std::size_t kept_bytes = limits::output_bytes + 4;

/// Denials leave room for an outcome's other diagnostics.
constexpr std::size_t kept_denials = limits::diagnostics / 2;
constexpr std::size_t denial_bytes = limits::diagnostic_bytes / limits::diagnostics;

std::uint64_t count_in(const Json& figure, double scale = 1) {
  constexpr double absurd = 1e15;
  const auto count = number_in(figure).value_or(0) * scale;
  return count > 0 && count < absurd ? static_cast<std::uint64_t>(std::llround(count)) : 0;
}

/// As in "Bash: npm test".
std::string use_of(std::string_view tool, const Json& input) {
  const auto& command = input.is_string() ? input : member_of(input, "command");
  if (input.is_null()) return start_of(tool, limits::id_bytes);
  return start_of(fmt::format("{}: {}", tool, string_in(command).value_or(to_text(input))),
                  denial_bytes);
}

}  // namespace

void WorkerOutput::say(std::string_view text) {
  narrate(text);
  if (answer.size() <= limits::output_bytes) answer += text.substr(0, kept_bytes);
}

void WorkerOutput::set_answer(std::string_view text) {
  answer = text.substr(0, kept_bytes);
  end_of_answer = text.substr(text.size() - std::min(text.size(), limits::payload_bytes));
}

void WorkerOutput::use_tool(std::string_view name, const Json& input, const Json& call) {
  constexpr std::size_t shown_bytes = 300;
  constexpr std::size_t remembered_calls = 64;
  ++tool_calls;
  auto id = start_of(text_in(call), limits::id_bytes);
  if (calls_denied_later.contains(id)) {
    deny_tool(name, input, call);
    return;
  }
  if (note_tool) note_tool(name, input, id);
  narrate(fmt::format("→ {} {}", name, start_of(to_text(input), shown_bytes)));
  if (id.empty()) return;
  if (recent_calls.size() == remembered_calls) recent_calls.pop_back();
  recent_calls.emplace_front(std::move(id), use_of(name, input));
}

void WorkerOutput::deny_tool(std::string_view name, const Json& input, const Json& call) {
  constexpr std::size_t remembered_denials = 10'000;
  const auto id = start_of(text_in(call), limits::id_bytes);
  if (denied_calls.contains(id)) return;
  if (!id.empty() && denied_calls.size() < remembered_denials) denied_calls.insert(id);
  const auto known =
      std::ranges::find(recent_calls, id, &decltype(recent_calls)::value_type::first);
  const auto use = known == recent_calls.end() ? use_of(name, input) : known->second;
  narrate("✗ denied, and not run: " + use);
  std::pair warning{std::string{denial_code}, "the host denied " + use};
  const auto others =
      std::ranges::find_if(warnings, [&](const auto& each) { return each.first != warning.first; });
  if (std::cmp_less(others - warnings.begin(), kept_denials) &&
      std::ranges::count(warnings, warning) == 0)
    warnings.insert(others, std::move(warning));
}

void WorkerOutput::name_session(const Json& id) {
  if (!session && id.is_string()) session = start_of(as_string(id), limits::id_bytes);
}

void WorkerOutput::name_model(std::string_view model) {
  // A second one is enough to show that they differ, and the last is the one to record.
  auto name = start_of(model, limits::model_bytes);
  if (name.empty() || std::ranges::count(models, name) > 0) return;
  if (models.size() == 2) models.pop_back();
  models.push_back(std::move(name));
}

void WorkerOutput::add_usage(std::initializer_list<Json> input_tokens,
                             std::initializer_list<Json> output_tokens, const Json& dollars) {
  if (std::ranges::none_of(input_tokens, &Json::is_number)) return;
  auto sum = usage.value_or(Usage{});
  for (const auto& figure : input_tokens) sum.input_tokens += count_in(figure);
  for (const auto& figure : output_tokens) sum.output_tokens += count_in(figure);
  if (dollars.is_number()) sum.cost = sum.cost.value_or(0) + count_in(dollars, 1e6);
  usage = sum;
}

void WorkerOutput::raise_cost_to(const Json& dollars) {
  if (usage && dollars.is_number())
    usage->cost = std::max(usage->cost.value_or(0), count_in(dollars, 1e6));
}

void WorkerOutput::deduct_usage(const Usage& earlier) {
  if (!usage) return;
  const auto deduct = [](std::uint64_t& total, std::uint64_t part) {
    total -= std::min(total, part);
  };
  deduct(usage->input_tokens, earlier.input_tokens);
  deduct(usage->output_tokens, earlier.output_tokens);
  if (usage->cost) deduct(*usage->cost, earlier.cost.value_or(0));
}

void WorkerOutput::detect_lost_session(std::string_view phrase) {
  has_lost_session = !has_finished && tool_calls == 0 && boost::icontains(remarks, phrase);
}

void WorkerOutput::fail(std::string_view message, const Json& status) {
  narrate(fmt::format("error: {}", message));
  failure = start_of(message, limits::remark_bytes);
  if (const auto code = count_in(status); code >= 400 && code < 600)
    http_status = static_cast<int>(code);
}

void WorkerOutput::remark(std::string_view line) {
  narrate(line);
  remarks.append(line).push_back('\n');
  // Trimming only now and then keeps a flood of short lines cheap.
  if (remarks.size() > 4 * limits::remark_bytes)
    remarks.erase(0, remarks.size() - (2 * limits::remark_bytes));
}

void WorkerOutput::warn(std::string_view code, std::string_view message) {
  if (warnings.size() < limits::diagnostics)
    warnings.emplace_back(code, start_of(message, limits::diagnostic_bytes));
}

}  // namespace meshledger::workers
