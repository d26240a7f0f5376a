#include "workers/acp/tool_calls.hpp"

#include <array>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/ranges.h>

#include "platform/formats/unicode.hpp"
#include "workers/runtimes/runtime.hpp"

namespace meshledger::workers::acp {
namespace {

/// Ours, among the fields of an open call: it has been told as a use.
constexpr std::string_view told_key = "is_told";

std::string id_of(const Json& update) {
  return start_of(text_in(member_of(update, "toolCallId")), limits::id_bytes);
}

JsonObject updated_call(const Json& update, const WorkerOutput& worker_output) {
  const auto known = worker_output.open_calls.find(id_of(update));
  auto call = known == worker_output.open_calls.end() ? JsonObject{} : known->second;
  for (const auto* key : {"kind", "title", "name", "rawInput", "locations", "content", "_meta"}) {
    if (const auto& value = member_of(update, key); !value.is_null()) set_member(call, key, value);
  }
  return call;
}

const Json& diff_in(const JsonObject& call) {
  const auto& parts = items_in(member_of(call, "content"));
  const auto diff = std::ranges::find_if(
      parts, [](const Json& part) { return member_of(part, "type") == "diff"; });
  return diff == parts.end() ? member_of(call, "") : *diff;
}

/// In the words by which the other hosts' shells and edits are known.
std::string tool_name_of(const JsonObject& call) {
  const auto& kind = member_of(call, "kind");
  if (kind == "execute") return "shell";
  if (kind == "edit") return "edit";
  const auto& name = member_of(call, "name");
  return start_of(text_in(is_filled(name) ? name : member_of(call, "title")), limits::id_bytes);
}

/// An agent need not give the raw input, and Gemini CLI does not.
Json input_of(const JsonObject& call) {
  if (const auto& raw = member_of(call, "rawInput"); !raw.empty()) return raw;
  if (const auto& diff = diff_in(call); diff.is_object())
    return object_of({{"path", member_of(diff, "path")}, {"content", member_of(diff, "newText")}});
  const auto& kind = member_of(call, "kind");
  return kind == "execute" || kind == "edit" ? member_of(call, "title") : Json(JsonObject{});
}

void add_paths_in(const Json& value, bool is_path, std::set<std::string>& paths) {
  if (is_path && value.is_string()) paths.insert(as_string(value));
  for (const auto& item : items_in(value)) add_paths_in(item, is_path, paths);
  for (const auto& [key, member] : members_in(value)) {
    constexpr std::array endings{"path", "paths",     "file",   "files",       "filename",
                                 "dir",  "directory", "source", "destination", "target"};
    const auto& name = key;
    const bool names_path =
        key == "from" || key == "to" || std::ranges::any_of(endings, [&name](const char* end) {
          return boost::iends_with(name, end);
        });
    add_paths_in(member, names_path, paths);
  }
}

/// Agents name a server's tools in many ways, such as mcp__meshledger__cast_vote.
bool is_our_tool(const JsonObject& call) {
  if (const auto& mcp = member_at(member_of(call, "_meta"), {"gemini-cli", "mcp"}); mcp.is_object())
    return text_in(member_of(mcp, "server_name")) == server_name;
  const auto name = tool_name_of(call);
  for (const auto* form : {"mcp__{}__", "mcp_{}_", "{}_", "{}/", "{}."}) {
    const auto prefix = fmt::format(fmt::runtime(form), server_name);
    if (name.starts_with(prefix))
      return name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", prefix.size()) ==
             std::string::npos;
  }
  return false;
}

PermissionRequest::Kind kind_of(const JsonObject& call) {
  using enum PermissionRequest::Kind;
  const auto& kind = member_of(call, "kind");
  if (kind == "execute") return command;
  if (kind == "edit" || kind == "delete" || kind == "move" || diff_in(call).is_object())
    return edit;
  if (kind == "read" || kind == "search") return read;
  return (kind.is_null() || kind == "other") && is_our_tool(call) ? harmless : other;
}

bool has_failed(const Json& update) {
  const auto& output = member_of(update, "rawOutput");
  const auto is_error = [](const Json& status) { return integer_in(status).value_or(0) != 0; };
  return member_of(update, "status") == "failed" || is_error(member_of(output, "exit_code")) ||
         is_error(member_at(output, {"metadata", "exit"}));
}

void end_call(const Json& update, const JsonObject& call, WorkerOutput& worker_output) {
  const auto name = tool_name_of(call);
  std::string error;
  for (const auto& part : items_in(member_of(update, "content")))
    error += text_in(member_at(part, {"content", "text"}));
  if (member_of(update, "status") == "failed")
    worker_output.narrate(
        start_of(fmt::format("✗ {} failed: {}", name, error), limits::remark_bytes));
  // A call that fails before it is announced is known only by its error.
  const auto input = input_of(call);
  worker_output.end_call(name, input.empty() && has_failed(update) ? Json(error) : input,
                         has_failed(update));
  worker_output.open_calls.erase(id_of(update));
}

}  // namespace

void parse_tool_update(const Json& update, WorkerOutput& worker_output) {
  auto call = updated_call(update, worker_output);
  const auto& status = member_of(update, "status");
  // What is pending may yet be denied.
  if ((status == "in_progress" || status == "completed") && !has_member(call, told_key)) {
    worker_output.use_tool(tool_name_of(call), input_of(call), member_of(update, "toolCallId"));
    set_member(call, told_key, true);
  } else if (!worker_output.open_calls.contains(id_of(update))) {
    worker_output.tool_calls = std::max<std::size_t>(worker_output.tool_calls, 1);
  }
  if (status == "completed" || status == "failed") {
    end_call(update, call, worker_output);
    return;
  }
  // An agent need not tell of every call's end.
  auto& open = worker_output.open_calls;
  if (open.size() >= limits::open_tool_calls) open.erase(open.begin());
  open[id_of(update)] = std::move(call);
}

PermissionRequest permission_request_for(const Json& update, const WorkerOutput& worker_output) {
  const auto call = updated_call(update, worker_output);
  std::set<std::string> paths;
  for (const auto* key : {"locations", "content", "rawInput"})
    add_paths_in(member_of(call, key), false, paths);
  PermissionRequest request{
      .kind = kind_of(call), .words = "", .paths = {paths.begin(), paths.end()}};

  // A title may be a model's own description, so a person is shown the input too.
  const auto& raw = member_of(call, "rawInput");
  const auto title = text_in(member_of(call, "title"));
  auto detail = raw.empty() ? "" : to_text(raw);
  if (const auto command = string_in(member_of(raw, "command"))) detail = *command;
  if (request.kind == PermissionRequest::Kind::edit ||
      request.kind == PermissionRequest::Kind::read)
    detail = fmt::to_string(fmt::join(paths, ", "));
  if (request.kind == PermissionRequest::Kind::harmless) detail.clear();
  request.words =
      fmt::format("{}: {}", string_in(member_of(call, "kind")).value_or("other"), title);
  if (!detail.empty() && detail != title) request.words += fmt::format(" ({})", detail);
  return request;
}

}  // namespace meshledger::workers::acp
