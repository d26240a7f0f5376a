#include "bridges/a2a/outbound/remote_task.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "bridges/a2a/protocol.hpp"
#include "mesh/runs/scheduler/briefs.hpp"
#include "platform/formats/json/json.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::a2a {
namespace {

std::string criteria_in(const Json& criteria) {
  std::string text{text_in(criteria)};
  for (const auto& item : items_in(criteria))
    text +=
        fmt::format("{}- {}", text.empty() ? "" : "\n", string_in(item).value_or(to_text(item)));
  return text;
}

/// A name keeps its folder only if that says nothing of where the project lies.
std::string_view without_place(std::string_view name) {
  const bool is_placed = name.starts_with('/') || name.starts_with('~') ||
                         name.find(':') != std::string_view::npos ||
                         name.find("..") != std::string_view::npos;
  return is_placed ? name.substr(name.find_last_of("/\\") + 1) : name;
}

/// An artifact's other keys, such as `path`, stay here.
JsonArray artifacts_in(const Json& artifacts) {
  JsonArray sent;
  for (const auto& artifact : items_in(artifacts)) {
    auto fields = object_of({{"mime", string_in(member_of(artifact, "mime"))}});
    if (const auto name = string_in(member_of(artifact, "name")))
      set_member(fields, "name", without_place(*name));
    if (const auto& content = member_of(artifact, "content"); !content.is_null())
      set_member(fields, "content", string_in(content).value_or(to_text(content)));
    if (!fields.empty()) sent.emplace_back(std::move(fields));
  }
  return sent;
}

/// With room to spare, so that a secret which the final cut divides can be masked first.
std::string bounded(std::string_view text) {
  return start_of(text, (4 * limits::remote_result_characters) + limits::longest_secret_bytes);
}

/// Text as it is, data as JSON, and a file by its address or its name.
std::string content_of_part(const Json& part) {
  if (const auto text = string_in(member_of(part, "text"))) return std::string{*text};
  if (const auto& data = member_of(part, "data"); !data.is_null()) return to_text(data);
  if (const auto url = string_in(member_of(part, "url"))) return std::string{*url};
  return fmt::format("[a file that was not kept: {}]",
                     string_in(member_of(part, "filename")).value_or("unnamed"));
}

}  // namespace

std::string message_id_of(const DelegationMoved& delegation) {
  return fmt::format("{}.{}", delegation.task, delegation.attempt);
}

JsonObject request_for(const mesh::Task& task, const std::string& message_id) {
  const auto& brief = task.terms.brief;
  JsonArray parts;
  parts.emplace_back(object_of(
      {{"text", fmt::format("# {}\n\n{}", mesh::title_of(task), brief.objective.content())}}));
  if (const auto context = parse_json(brief.context ? brief.context->content() : "")) {
    if (const auto criteria = criteria_in(member_of(*context, "acceptance_criteria"));
        !is_blank(criteria))
      parts.emplace_back(object_of({{"text", "## Acceptance Criteria\n\n" + criteria}}));
    if (const auto artifacts = artifacts_in(member_of(*context, "artifacts")); !artifacts.empty())
      parts.emplace_back(object_of({{"data", object_of({{"artifacts", artifacts}})}}));
  }
  const auto metadata = object_of({{"skillId", task.terms.role}});
  return object_of({{"message", object_of({{"messageId", message_id},
                                           {"role", "ROLE_USER"},
                                           {"parts", std::move(parts)},
                                           {"metadata", metadata}})},
                    {"configuration", object_of({{"returnImmediately", true}})},
                    {"metadata", metadata}});
}

void RemoteTask::apply_update(const Json& news) {
  if (const auto& task = member_of(news, "task"); task.is_object()) apply_task(task);
  if (const auto& update = member_of(news, "statusUpdate"); update.is_object())
    apply_status(member_of(update, "taskId"), member_of(update, "status"));
  if (const auto& update = member_of(news, "artifactUpdate"); update.is_object())
    apply_artifact(member_of(update, "artifact"), member_of(update, "append") == true);
  if (const auto& message = member_of(news, "message"); message.is_object()) {
    remark_ = bounded(text_of_parts(message));
    // An agent that answers at once makes no task.
    if (id_.empty()) state_ = states::completed;
  }
}

void RemoteTask::apply_task(const Json& task) {
  apply_status(member_of(task, "id"), member_of(task, "status"));
  for (const auto& artifact : items_in(member_of(task, "artifacts")))
    apply_artifact(artifact, false);
}

bool RemoteTask::has_ended() const { return states::is_terminal(state_); }

std::string RemoteTask::words() const {
  std::string result;
  for (const auto& [id, content] : artifacts_) {
    if (state_ == states::completed && !is_blank(content))
      result += (result.empty() ? "" : "\n\n") + content;
  }
  return result.empty() ? remark_ : bounded(result);
}

void RemoteTask::apply_status(const Json& id, const Json& status) {
  if (id_.empty() && text_in(id).size() <= limits::handle_bytes) id_ = text_in(id);
  state_ = start_of(text_in(member_of(status, "state")), limits::id_bytes);
  remark_ = bounded(text_of_parts(member_of(status, "message")));
}

void RemoteTask::apply_artifact(const Json& artifact, bool is_addition) {
  const auto id = start_of(text_in(member_of(artifact, "artifactId")), limits::handle_bytes);
  auto known = std::ranges::find(artifacts_, id, &RemoteArtifact::id);
  if (known == artifacts_.end()) {
    if (artifacts_.size() == limits::a2a_parts) return;
    known = artifacts_.insert(known, {.id = id, .content = ""});
  }
  std::vector<std::string> parts;
  std::ranges::transform(items_in(member_of(artifact, "parts")), std::back_inserter(parts),
                         content_of_part);
  known->content =
      bounded(fmt::format("{}{}", is_addition ? known->content : "", fmt::join(parts, "\n")));
}

}  // namespace meshledger::a2a
