#include "workers/sessions/tool_call.hpp"

#include <algorithm>
#include <array>

#include <boost/algorithm/string.hpp>

#include "mesh/sessions/lines.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/checkout.hpp"

namespace meshledger::workers {
namespace {

std::optional<std::string> first_string_of(const Json& object,
                                           std::initializer_list<std::string_view> keys) {
  for (const auto key : keys) {
    if (const auto text = string_in(member_of(object, key))) return std::string{*text};
  }
  return std::nullopt;
}

/// The form in which Codex gives every edit, and OpenCode those of some models.
ToolCall patch_call(const std::string& patch) {
  constexpr std::array<std::string_view, 4> headings{
      "*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "};
  ToolCall call{.texts = {""}};
  for (const auto& line : git::lines_in(patch)) {
    if (line.starts_with('+')) call.texts.front().append(line, 1) += '\n';
    const auto bare = boost::trim_copy(line);
    for (const auto heading : headings) {
      if (bare.starts_with(heading)) call.paths.push_back(bare.substr(heading.size()));
    }
  }
  return call;
}

/// An edit is one object, or a list of them.
void add_edit(ToolCall& call, const Json& edit) {
  if (auto path = first_string_of(edit, {"file_path", "filePath", "path", "notebook_path"}))
    call.paths.push_back(*std::move(path));
  if (auto content = first_string_of(edit, {"content"})) call.texts.push_back(*std::move(content));
  if (auto fragment = first_string_of(edit, {"new_string", "newString"})) {
    call.texts.push_back(*std::move(fragment));
    call.has_fragments = true;
  }
  for (const auto& each : items_in(edit.is_array() ? edit : member_of(edit, "edits")))
    add_edit(call, each);
}

std::string without_spaces(std::string_view text) {
  return boost::erase_all_copy(mesh::essence_of(text), " ");
}

}  // namespace

ToolCall ToolCall::of(std::string_view name, const Json& input) {
  const auto tool = folded(name);
  ToolCall call;
  if (tool == "bash" || tool == "shell") {
    call.command = input.is_string() ? as_string(input) : first_string_of(input, {"command"});
    call.directory = first_string_of(input, {"workdir"});
    call.is_in_background =
        member_of(input, "run_in_background") == true || member_of(input, "background") == true;
  } else if (tool == "apply_patch" || tool == "patch") {
    call = patch_call(first_string_of(input, {"command", "patchText"}).value_or(""));
  } else if (tool == "write" || tool == "edit" || tool == "multiedit" || tool == "notebookedit") {
    add_edit(call, input);
  }
  return call;
}

void WrittenText::add(const ToolCall& call) {
  is_unknown_ |= call.texts.empty();
  for (const auto& text : call.texts) {
    for (const auto& line : git::lines_in(text)) lines_.insert(without_spaces(line));
    whole_ += without_spaces(text);
    if (!call.has_fragments) continue;
    const auto words = boost::trim_copy(text);
    fragment_ends_.push_back(without_spaces(words.substr(0, words.find('\n'))));
    fragment_ends_.push_back(without_spaces(words.substr(words.rfind('\n') + 1)));
  }
}

bool WrittenText::has(std::string_view line) const {
  const auto bare = without_spaces(line);
  const auto completes = [&bare](const std::string& end) { return boost::contains(bare, end); };
  // The last finds a line that the host's formatter has broken or joined.
  return is_unknown_ || lines_.contains(bare) || std::ranges::any_of(fragment_ends_, completes) ||
         whole_.find(bare) != std::string::npos;
}

}  // namespace meshledger::workers
