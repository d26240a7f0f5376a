#include "workers/output/worker_output.hpp"

#include <algorithm>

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

/// A command comes with a description, which a model may word anew each time.
ToolUse use_of(std::string_view tool, const Json& input, std::string id = {}) {
  const auto& command = input.is_string() ? input : member_of(input, "command");
  const auto whole = input.is_null()
                         ? std::string{tool}
                         : fmt::format("{}: {}", tool, string_in(command).value_or(to_text(input)));
  return {.id = std::move(id),
          .words = start_of(whole, denial_bytes),
          .hash = std::hash<std::string>{}(whole)};
}

void count_outcome(WorkerOutput& worker_output, const ToolUse& use, bool has_failed) {
  auto& count = worker_output.failures_in_a_row;
  if (!has_failed || use.hash != worker_output.failing_call.hash) count = 0;
  if (has_failed) ++count;
  worker_output.failing_call = use;
}

}  // namespace

void WorkerOutput::say(std::string_view text) {
  narrate(text);
  if (answer.size() <= limits::output_bytes) answer += text.substr(0, kept_bytes);
}

void WorkerOutput::say_piece(std::string_view piece) {
  if (answer.size() <= limits::output_bytes) answer += piece.substr(0, kept_bytes);
  if (const auto newline = piece.rfind('\n'); newline != std::string_view::npos) {
    unfinished_line += piece.substr(0, newline);
    finish_line();
    piece.remove_prefix(newline + 1);
  }
  unfinished_line += piece;
  if (unfinished_line.size() > limits::log_line_bytes) finish_line();
}

void WorkerOutput::finish_line() {
  if (!unfinished_line.empty()) narrate(std::exchange(unfinished_line, {}));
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
  recent_calls.push_front(use_of(name, input, std::move(id)));
}

void WorkerOutput::deny_tool(std::string_view name, const Json& input, const Json& call) {
  constexpr std::size_t remembered_denials = 10'000;
  const auto id = start_of(text_in(call), limits::id_bytes);
  if (denied_calls.contains(id)) return;
  if (!id.empty() && denied_calls.size() < remembered_denials) denied_calls.insert(id);
  const auto known = std::ranges::find(recent_calls, id, &ToolUse::id);
  const auto use = known == recent_calls.end() ? use_of(name, input).words : known->words;
  narrate("✗ denied, and not run: " + use);
  std::pair warning{std::string{denial_code}, "the host denied " + use};
  const auto others =
      std::ranges::find_if(warnings, [&](const auto& each) { return each.first != warning.first; });
  if (std::cmp_less(others - warnings.begin(), kept_denials) &&
      std::ranges::count(warnings, warning) == 0)
    warnings.insert(others, std::move(warning));
}

void WorkerOutput::end_call(const Json& call, bool has_failed) {
  const auto known = std::ranges::find(recent_calls, text_in(call), &ToolUse::id);
  if (known != recent_calls.end()) count_outcome(*this, *known, has_failed);
}

void WorkerOutput::end_call(std::string_view name, const Json& input, bool has_failed) {
  count_outcome(*this, use_of(name, input), has_failed);
}

std::optional<std::string> WorkerOutput::stuck_on() const {
  if (failures_in_a_row < limits::stuck_repeats) return std::nullopt;
  return failing_call.words;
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

void WorkerOutput::detect_lost_session(std::string_view phrase) {
  has_lost_session = !has_finished && tool_calls == 0 && boost::icontains(remarks, phrase);
}

void WorkerOutput::fail(std::string_view message, const Json& status) {
  narrate(fmt::format("error: {}", message));
  failure = start_of(message, limits::remark_bytes);
  if (const auto code = integer_in(status).value_or(0); code >= 400 && code < 600)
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
