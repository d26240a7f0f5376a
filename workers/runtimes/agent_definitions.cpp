#include "workers/runtimes/agent_definitions.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <sstream>
#include <stdexcept>

#include <yaml-cpp/yaml.h>

#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::workers {
namespace {

namespace fs = std::filesystem;

struct Folder {
  std::string_view runtime;
  const char* path;
};

constexpr auto folders = std::to_array<Folder>({
    {.runtime = "opencode-cli", .path = ".opencode/agents"},
    {.runtime = "opencode-cli", .path = "~/.config/opencode/agents"},
    {.runtime = "claude-cli", .path = ".claude/agents"},
    {.runtime = "claude-cli", .path = "~/.claude/agents"},
});

/// The lines between its two of `---`.
std::vector<std::string> front_matter_of(const Path& file) {
  if (!is_regular_file(file)) throw std::invalid_argument{"it is not a regular file"};
  std::istringstream text{
      std::string{without_byte_order_mark(as_utf8(read_file(file, limits::front_matter_bytes)))}};
  std::string line;
  if (!std::getline(text >> std::ws, line) || trimmed(line) != "---")
    throw std::invalid_argument{"it does not open with front matter: a line of ---, in UTF-8"};

  for (std::vector<std::string> lines; std::getline(text, line); lines.push_back(line)) {
    if (line.starts_with("---") && trimmed(line) == "---") return lines;
  }
  throw std::invalid_argument{
      fmt::format("its front matter has no closing line of --- within {} KiB",
                  limits::front_matter_bytes / limits::kibibyte)};
}

/// Nothing unless YAML reads the one value of `entry` as text, or as absent.
std::optional<std::string> scalar_in(const std::string& entry) {
  try {
    const auto map = YAML::Load(entry);
    if (!map.IsMap() || map.size() != 1) return std::nullopt;
    const auto value = map.begin()->second;
    if (value.IsNull()) return "";
    return value.IsScalar() ? std::optional{as_utf8(value.Scalar())} : std::nullopt;
  } catch (const YAML::Exception&) {
    return std::nullopt;
  }
}

/// Much front matter is not quite YAML, as in `description: Use for: reviews`, and MeshFleet takes
/// it all the same. So each field is read alone, and one that is no YAML text means what it says.
std::string field_in(std::span<const std::string> lines, const std::string& key,
                     const std::string& usual) {
  const auto first = std::ranges::find_if(
      lines, [&](const std::string& line) { return line.starts_with(key + ':'); });
  if (first == lines.end()) return usual;
  auto entry = *first + '\n';
  auto words = trimmed(first->substr(key.size() + 1));
  // YAML would take the first word for a tag or an anchor, and drop it.
  const bool is_prose = words.starts_with('!') || words.starts_with('&');
  for (auto line = first + 1; line != lines.end() && line->find_first_not_of(" \t\r") != 0;
       ++line) {
    entry += *line + '\n';
    if (!is_blank(*line)) words += ' ' + trimmed(*line);
  }
  const auto value = trimmed(is_prose ? words : scalar_in(entry).value_or(words));
  return value.empty() ? usual : value;
}

void add_agents_in(const Path& folder, std::string_view runtime,
                   const std::optional<std::string>& wanted, AgentDefinitions& found) {
  std::error_code error;
  const std::set<Path> files(fs::directory_iterator{folder, error}, fs::directory_iterator{});
  if (error && error != std::errc::no_such_file_or_directory)
    found.skipped.emplace(folder, error.message());

  std::set<std::string> taken;
  for (const auto& agent : found.agents) taken.insert(agent.stem);
  for (const auto& file : files) {
    const auto stem = as_utf8(file.stem().string());
    if (file.extension() != ".md" || taken.contains(stem) || wanted.value_or(stem) != stem)
      continue;
    try {
      const auto lines = front_matter_of(file);
      found.agents.push_back({.stem = stem,
                              .runtime = runtime,
                              .name = field_in(lines, "name", stem),
                              .description = field_in(lines, "description", ""),
                              .mode = field_in(lines, "mode", "subagent")});
    } catch (const std::exception& fault) {
      found.skipped.emplace(file, fault.what());
    }
  }
}

}  // namespace

AgentDefinitions agent_definitions(const Path& directory, const Environment& environment) {
  AgentDefinitions found;
  for (const auto& [runtime, path] : folders)
    add_agents_in(directory / environment.expand_home(path), runtime, std::nullopt, found);
  return found;
}

std::optional<AgentDefinition> find_agent_definition(const Path& directory,
                                                     const Environment& environment,
                                                     const std::string& stem,
                                                     std::string_view runtime) {
  AgentDefinitions found;
  for (const bool is_its_own : {true, false}) {
    for (const auto& folder : folders) {
      if ((folder.runtime == runtime) == is_its_own)
        add_agents_in(directory / environment.expand_home(folder.path), folder.runtime, stem,
                      found);
    }
  }
  return found.agents.empty() ? std::nullopt : std::optional{found.agents.front()};
}

}  // namespace meshledger::workers
