#include "cli/setup/hosts/hosts.hpp"

#include <algorithm>
#include <array>

#include <boost/algorithm/string.hpp>

#include "cli/output/console.hpp"
#include "cli/setup/hosts/opencode_plugin.hpp"
#include "mcp/tools/catalog.hpp"
#include "platform/formats/shell_words.hpp"

namespace meshledger::cli::hosts {
namespace {

using workers::server_name;
using Words = std::vector<std::string>;

/// The hook's command, with these options after its name.
Words hook_with(const Commands& commands, std::initializer_list<std::string> options) {
  auto words = commands.hook;
  words.insert(words.begin() + 2, options);
  return words;
}

/// Whether it runs this program's hook in the same mode, wherever the program was at the time.
bool runs_same_hook(const Words& command, const Json& hook) {
  const auto line = boost::erase_all_copy(std::string{text_in(member_of(hook, "command"))}, "'");
  const auto runs = [&](const std::string& program) {
    return boost::contains(line, fmt::format("{} hook {}", program, command.at(2)));
  };
  return runs("/meshledger") || runs(boost::erase_all_copy(command.front(), "'"));
}

/// Returns whether `hooks` has ours. One that the user has built a longer command around is kept.
bool update_hook(JsonArray& hooks, const Words& command) {
  const auto ours = std::ranges::find_if(hooks, std::bind_front(runs_same_hook, command));
  if (ours == hooks.end()) return false;
  const auto line = text_in(ours->at("command"));
  const bool is_plain =
      line.starts_with('/') || line.starts_with("'/") || line.starts_with("meshledger ");
  if (is_plain && line.find_first_of("|&;<>") == std::string_view::npos)
    ours->at("command") = for_shell(command);
  return true;
}

/// In the form that Claude Code and Codex share. `more` has the hook's other members.
void add_hook(JsonObject& settings, std::string_view event, const Words& command,
              const JsonObject& more = {}) {
  auto& groups = array_in(object_in(settings, "hooks"), event);
  const auto has_ours = [&](Json& group) {
    return member_of(group, "hooks").is_array() &&
           update_hook(as_array(group.at("hooks")), command);
  };
  if (std::ranges::any_of(groups, has_ours)) return;
  auto hook = object_of({{"type", "command"}, {"command", for_shell(command)}});
  add_missing_members(hook, more);
  // Only a tool that can change a file needs a look before it runs.
  const auto matcher =
      event == "PreToolUse"
          ? std::optional<std::string>{"Bash|Edit|MultiEdit|NotebookEdit|Write|apply_patch"}
          : std::nullopt;
  groups.emplace_back(object_of({{"matcher", matcher}, {"hooks", JsonArray{hook}}}));
}

void add_shared_hooks(const Words& command, JsonObject& settings) {
  for (const auto* event : {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse",
                            "SubagentStop", "Stop", "SessionEnd"})
    add_hook(settings, event, command);
}

void add_claude_hooks(const Commands& commands, JsonObject& settings) {
  const auto command = hook_with(commands, {"--json", "--host", "claude"});
  add_shared_hooks(command, settings);
  add_hook(settings, "PostToolUseFailure", command);
  // Claude Code runs such a hook in the background, and starts a turn if it exits with 2.
  const std::chrono::seconds timeout = limits::longest_idle_wait + limits::hook_timeout;
  for (const auto* event : {"SessionStart", "Stop"}) {
    add_hook(settings, event, hook_with(commands, {"--wait", "--host", "claude"}),
             object_of({{"async", true},
                        {"asyncRewake", true},
                        {"timeout", timeout.count()},
                        {"rewakeMessage", "A hook reports:"},
                        {"rewakeSummary", "Mail from a peer"}}));
  }
}

void add_once(JsonArray& list, std::string_view item) {
  if (std::ranges::count(list, item, text_in) == 0) list.emplace_back(item);
}

JsonObject program_and_arguments(const Words& command) {
  return object_of(
      {{"command", command.front()}, {"args", Words(command.begin() + 1, command.end())}});
}

/// Sets these keys of the server's entry, and leaves any others.
Edit server_entry(std::string file, std::string_view section, JsonObject keys) {
  return json_edit(std::move(file), [section, keys = std::move(keys)](JsonObject& settings) {
    auto& entry = object_in(object_in(settings, section), server_name);
    for (const auto& key : keys) {
      const auto old = std::exchange(ensure_member(entry, key.first), key.second);
      if (!old.is_null() && !is_same_json(old, key.second))
        warn(fmt::format("the existing meshledger entry has a different '{}'; replacing {}",
                         key.first, to_text(old)));
    }
  });
}

std::vector<Edit> claude(const Commands& commands) {
  const auto personal = [commands](JsonObject& settings) {
    add_once(array_in(settings, "enabledMcpjsonServers"), server_name);
    // Starting or stopping programs is left for the user to allow.
    for (const auto& tool : mcp::catalog()) {
      if (!tool.toolsets.contains(mcp::Toolset::core) || tool.is_open_world || tool.is_destructive)
        continue;
      add_once(array_in(object_in(settings, "permissions"), "allow"),
               fmt::format("mcp__{}__{}", server_name, tool.name));
    }
    add_claude_hooks(commands, settings);
  };
  // Without alwaysLoad the model would have to search for the tools. The local settings suit a path
  // of this machine, and unlike the shared ones they hold in a subfolder too.
  return {server_entry(".mcp.json", "mcpServers",
                       object_of({{"alwaysLoad", true}}, program_and_arguments(commands.server))),
          json_edit(".claude/settings.local.json", personal)};
}

std::vector<Edit> opencode(const Commands& commands) {
  return {server_entry("opencode.json", "mcp",
                       object_of({{"type", "local"}, {"command", commands.server}})),
          whole_file(
              ".opencode/plugins/meshledger.ts",
              boost::replace_first_copy(std::string{opencode_plugin}, R"(["meshledger", "hook"])",
                                        to_text(to_json(commands.hook))))};
}

std::vector<Edit> codex(const Commands& commands) {
  // Codex hands a server only the variables that are listed.
  const Words passed_on{settings::address.name, settings::token.name, settings::ledger.name,
                        "XDG_DATA_HOME"};
  return {toml_edit(".codex/config.toml", fmt::format("mcp_servers.{}", server_name),
                    object_of({{"env_vars", passed_on}}, program_and_arguments(commands.server))),
          json_edit(".codex/hooks.json",
                    std::bind_front(add_shared_hooks,
                                    hook_with(commands, {"--json", "--host", "codex"})))};
}

std::vector<Edit> cursor(const Commands& commands) {
  const auto add = [command = hook_with(commands, {"--json"})](JsonObject& settings) {
    add_missing_members(settings, object_of({{"version", 1}}));
    for (const auto* event : {"postToolUse", "stop"}) {
      auto& hooks = array_in(object_in(settings, "hooks"), event);
      if (!update_hook(hooks, command))
        hooks.emplace_back(object_of({{"command", for_shell(command)}}));
    }
  };
  return {server_entry(".cursor/mcp.json", "mcpServers", program_and_arguments(commands.server)),
          json_edit(".cursor/hooks.json", add)};
}

std::vector<Edit> generic(const Commands& commands) {
  return {server_entry("", "mcpServers", program_and_arguments(commands.server))};
}

constexpr std::array known{
    Host{.name = "claude",
         .edits = claude,
         .runtime = "claude-cli",
         .hooks_file = ".claude/settings.local.json"},
    Host{.name = "opencode",
         .edits = opencode,
         .runtime = "opencode-cli",
         .hooks_file = ".opencode/plugins/meshledger.ts"},
    Host{.name = "codex",
         .edits = codex,
         .runtime = "codex-cli",
         .hooks_file = ".codex/hooks.json",
         .advice = "Codex uses its files only after you have trusted the project and its hooks."},
    Host{.name = "cursor", .edits = cursor},
    Host{.name = "generic", .edits = generic},
};

}  // namespace

std::span<const Host> all() { return known; }

}  // namespace meshledger::cli::hosts
