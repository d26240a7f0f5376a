#include "cli/hosts/hook/hook_input.hpp"

#include <map>

#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli::hooks {
namespace {

Moment moment_called(std::string_view event) {
  using enum Moment;
  // The last two are Cursor's.
  const std::map<std::string_view, Moment> moments{{"SessionStart", session_start},
                                                   {"UserPromptSubmit", prompt},
                                                   {"PreToolUse", before_tool},
                                                   {"PostToolUse", after_tool},
                                                   {"PostToolUseFailure", after_tool},
                                                   {"Usage", usage},
                                                   {"SubagentStop", subagent_stop},
                                                   {"Stop", stop},
                                                   {"SessionEnd", session_end},
                                                   {"postToolUse", after_tool},
                                                   {"stop", stop}};
  return moments.contains(event) ? moments.at(event) : other;
}

/// For a field that goes into an event, and so cannot be redacted.
std::optional<std::string> word_in(const Json& json) {
  const auto text = text_in(json);
  if (text.empty() || text.size() > limits::id_bytes || !is_plain_line(text)) return std::nullopt;
  return std::string{text};
}

std::optional<std::string> users_prompt_in(const Json& json) {
  const auto text = text_in(member_of(json, "prompt"));
  // In that tag Claude Code tells its model of a subagent's end, and of a hook that woke it.
  if (is_blank(text) || text.starts_with("<task-notification>") || text.starts_with(own_words_mark))
    return std::nullopt;
  return std::string{text};
}

std::optional<Usage> usage_in(const Json& json) {
  const auto unless_zero = [&json](std::string_view key) {
    const auto figure = unsigned_in(member_of(json, key));
    return figure > 0U ? figure : std::nullopt;
  };
  // OpenCode gives a cost of 0 for a model whose price it does not know.
  const Usage usage{.input_tokens = unless_zero("input_tokens").value_or(0),
                    .output_tokens = unless_zero("output_tokens").value_or(0),
                    .cost = unless_zero("micro_usd"),
                    .cache_read_tokens = unless_zero("cache_read_tokens"),
                    .cache_write_tokens = unless_zero("cache_write_tokens")};
  return usage == Usage{} ? std::nullopt : std::optional{usage};
}

}  // namespace

HookInput HookInput::of(const Json& json) {
  const auto field = [&json](std::string_view key) -> const Json& { return member_of(json, key); };
  const std::string event{text_in(field("hook_event_name"))};
  HookInput input{
      .event = event,
      .moment = moment_called(event),
      .session = SessionId{word_in(field("session_id")).value_or("")},
      .subagent = word_in(field("agent_id")),
      .directory = std::filesystem::current_path() / text_in(field("cwd")),
      .model = word_in(field("model")),
      .cause = word_in(field(event == "SessionEnd" ? "reason" : "source")).value_or("other"),
      .prompt = users_prompt_in(json),
      .tool = workers::ToolCall::of(text_in(field("tool_name")), field("tool_input")),
      .call = std::string{text_in(field("tool_use_id"))},
      .is_prolonged = field("stop_hook_active") == true || number_in(field("loop_count")) > 0,
      .usage = usage_in(field("usage"))};
  if (const Duration span{integer_in(field("duration_ms")).value_or(-1)};
      span >= Duration{} && is_storable(span))
    input.duration = span;

  const auto& response = field("tool_response");
  if (const auto original = string_in(member_of(response, "originalFile"));
      original || member_of(response, "type") == "create")
    input.original_file = original.value_or("");
  for (const auto* key : {"transcript_path", "agent_transcript_path"}) {
    if (is_filled(field(key))) input.transcripts.emplace_back(text_in(field(key)));
  }
  return input;
}

}  // namespace meshledger::cli::hooks
