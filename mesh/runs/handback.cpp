#include "mesh/runs/handback.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <set>

#include "mesh/runs/rules.hpp"
#include "mesh/runs/task.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/rule_limits.hpp"

namespace meshledger::mesh {
namespace {

constexpr std::size_t shortest_tag = 4;
constexpr std::size_t shortest_id = 8;

bool is_in_word(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

/// Without their `#`, and as parts of `text`.
std::vector<std::string_view> tags_in(std::string_view text) {
  std::vector<std::string_view> tags;
  for (auto sign = text.find('#'); sign != std::string_view::npos;
       sign = text.find('#', sign + 1)) {
    auto end = sign + 1;
    while (end < text.size() && (is_in_word(text[end]) || text[end] == '-')) ++end;
    if (end - sign > shortest_tag && (sign == 0 || !is_in_word(text[sign - 1])))
      tags.push_back(text.substr(sign + 1, end - sign - 1));
  }
  return tags;
}

std::string without(std::string_view tag, std::string_view text) {
  const auto start = static_cast<std::size_t>(tag.data() - text.data());
  auto after = text.substr(start + tag.size());
  if (after.starts_with(':') || after.starts_with(',')) after.remove_prefix(1);
  return trimmed(trimmed(text.substr(0, start - 1)) + ' ' + trimmed(after));
}

std::vector<TaskId> mentions_of(const Present& present, const MessageSent& message) {
  std::vector<TaskId> tasks;
  for (const auto& held : present.all(keys::held_tasks(message.sender))) {
    const auto mention = held.message ? present.last(keys::message(*held.message)) : std::nullopt;
    if (mention && mention->audience == Audience::fleet && mention->fleet == message.fleet)
      tasks.push_back(held.task);
  }
  return tasks;
}

Handback meaning_of(std::string_view text, std::vector<TaskId> tasks) {
  const auto tags = tags_in(text);
  if (tags.empty() && tasks.size() == 1) return {.task = tasks.front(), .result = trimmed(text)};
  for (const auto tag : tags) {
    const auto task = std::ranges::find_if(tasks, [tag](const TaskId& id) {
      return tag.size() >= shortest_id && id.str().ends_with(tag);
    });
    if (task != tasks.end()) return {.task = *task, .result = without(tag, text)};
  }
  return {.result = trimmed(text), .candidates = std::move(tasks)};
}

}  // namespace

Handback handback_in(const Present& present, const MessageSent& message) {
  if (message.type != MessageType::result && message.type != MessageType::handoff) return {};
  auto tasks = mentions_of(present, message);
  if (tasks.empty()) return {};
  auto handback = meaning_of(message.payload.content(), std::move(tasks));
  return utf16_length(handback.result) < limits::handback_characters ? Handback{} : handback;
}

Decision with_handbacks(const CommandContext& context, Decision sending) {
  if (!sending) return sending;
  std::set<TaskId> completed;
  for (std::size_t index = 0, count = sending->size(); index < count; ++index) {
    const auto& sent = std::get<MessageSent>((*sending)[index]);
    auto [task, result, candidates] = handback_in(context.present, sent);
    if (!task || !completed.insert(*task).second) continue;
    auto report = decide(
        context, ReportTask{{.task = *task,
                             .agent = sent.sender,
                             .report = TaskReport{.summary = Text::salted(std::move(result))}}});
    if (report) std::ranges::move(*report, std::back_inserter(*sending));
  }
  return sending;
}

}  // namespace meshledger::mesh
