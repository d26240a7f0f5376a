#include "workers/runtimes/claude_rules.hpp"

#include <set>

#include "platform/git/repository.hpp"
#include "schema/limits.hpp"

namespace meshledger::workers::claude {
namespace {

/// Patterns are those of gitignore, and an absolute one starts with two slashes.
std::string pattern_of(const Path& folder) {
  std::string pattern = "/";
  for (const char character : folder.string()) {
    if (std::string_view{R"(*?[]\)"}.find(character) != std::string_view::npos) pattern += '\\';
    pattern += character;
  }
  return pattern;
}

/// A file that is absent or malformed has none. Claude Code reports the latter itself.
std::vector<std::string> rules_in(const Path& settings, std::string_view list) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(settings, absent)) return {};
  const auto json = parse_json(read_file(settings, limits::line_bytes));
  if (!json) return {};
  std::vector<std::string> rules;
  for (const auto& rule : items_in(member_at(*json, {"permissions", list})))
    rules.emplace_back(text_in(rule));
  return rules;
}

std::optional<std::string> moved_rule(const std::string& rule, const Path& from, const Path& to,
                                      const Environment& environment) {
  const auto opening = rule.find('(');
  if (opening == std::string::npos) return std::nullopt;
  auto pattern = rule.substr(opening + 1);
  if (pattern.starts_with("~/")) pattern.replace(0, 2, pattern_of(environment.expand_home("~/")));
  const auto old_start = pattern_of(from / "");
  if (!pattern.starts_with(old_start)) return std::nullopt;
  const auto rest = pattern.substr(old_start.size());
  if (rest.find_first_not_of("*/)") == std::string::npos) return std::nullopt;
  return rule.substr(0, opening + 1) + pattern_of(to / "") + rest;
}

}  // namespace

std::string edits_in(const Path& folder) { return fmt::format("Edit({}/**)", pattern_of(folder)); }

std::vector<std::string> rules_for_worktree(std::string_view list, const Path& directory,
                                            const Environment& environment) {
  const auto top = git::top_of(directory);
  const auto main = git::main_worktree_of(directory);
  if (!top || !main || top == main) return {};
  std::set<std::string> rules;
  for (const auto& folder :
       {environment.expand_home(environment.find("CLAUDE_CONFIG_DIR").value_or("~/.claude")),
        *main / ".claude", directory / ".claude"}) {
    for (const auto* name : {"settings.json", "settings.local.json"}) {
      for (const auto& rule : rules_in(folder / name, list)) {
        if (const auto moved = moved_rule(rule, *main, *top, environment)) rules.insert(*moved);
      }
    }
  }
  return {rules.begin(), rules.end()};
}

}  // namespace meshledger::workers::claude
