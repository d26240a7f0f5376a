#include "runtime/premade.hpp"

#include <array>
#include <set>
#include <sstream>
#include <stdexcept>

#include <yaml-cpp/yaml.h>

#include "eventlog/lines.hpp"
#include "schema/limits.hpp"
#include "schema/unicode.hpp"

namespace meshledger::runtime {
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

/// People write `description: Use it for: reviews`, which MeshFleet takes and YAML does not.
std::string with_prose_quoted(const std::string& line) {
  const auto colon = line.find(": ");
  if (colon == std::string::npos || line.find_first_of(" \t#") < colon) return line;
  const auto value = trimmed(line.substr(colon + 2));
  const auto uncommented = value.substr(0, value.find(" #"));
  const bool is_prose =
      (uncommented + ' ').find(": ") != std::string::npos && value.find_first_of("\"'[{|>#") != 0;
  // A JSON string is also one of YAML.
  return is_prose ? line.substr(0, colon + 2) + to_text(to_json(value)) : line;
}

std::string front_matter_of(const Path& file) {
  if (!is_regular_file(file)) throw std::invalid_argument{"it is no regular file"};
  std::istringstream lines{
      std::string{without_byte_order_mark(as_utf8(read_file(file, limits::front_matter_bytes)))}};
  std::string line;
  if (!std::getline(lines >> std::ws, line) || trimmed(line) != "---")
    throw std::invalid_argument{"it does not open with front matter: a line of ---, in UTF-8"};

  std::string yaml;
  while (std::getline(lines, line)) {
    if (line.starts_with("---") && trimmed(line) == "---") return yaml;
    yaml += with_prose_quoted(line) + '\n';
  }
  throw std::invalid_argument{
      fmt::format("its front matter has no closing line of --- within {} KiB",
                  limits::front_matter_bytes / limits::kibibyte)};
}

PremadeAgent agent_in(const Path& file, std::string_view runtime) {
  const auto fields = YAML::Load(front_matter_of(file));
  if (!fields.IsMap() && !fields.IsNull())
    throw std::invalid_argument{"its front matter is not lines of `key: value`"};
  const auto field = [&](const char* key, const std::string& usual) {
    if (fields.IsNull() || !fields[key] || fields[key].IsNull()) return usual;
    if (!fields[key].IsScalar())
      throw std::invalid_argument{fmt::format("its '{}' is not text; put it in quotes", key)};
    return is_blank(fields[key].Scalar()) ? usual : trimmed(as_utf8(fields[key].Scalar()));
  };
  return {.file = file,
          .runtime = runtime,
          .name = field("name", as_utf8(file.stem().string())),
          .description = field("description", ""),
          .mode = field("mode", "subagent")};
}

}  // namespace

PremadeAgents premade_agents(const Path& directory, const Environment& environment,
                             const std::optional<std::string>& stem) {
  PremadeAgents found;
  std::set<Path> stems;
  std::set<Path> visited;
  for (const auto& [runtime, path] : folders) {
    const auto folder = directory / environment.expand_home(path);
    if (!visited.insert(folder).second) continue;
    std::error_code error;
    const std::set<Path> files(fs::directory_iterator{folder, error}, fs::directory_iterator{});
    if (error && error != std::errc::no_such_file_or_directory)
      found.skipped.push_back({.file = folder, .reason = error.message()});

    for (const auto& file : files) {
      if (file.extension() != ".md" || stems.contains(file.stem()) ||
          (stem && file.stem() != *stem))
        continue;
      try {
        found.agents.push_back(agent_in(file, runtime));
        stems.insert(file.stem());
      } catch (const YAML::Exception& fault) {
        found.skipped.push_back(
            {.file = file,
             .reason = fmt::format("line {} is not YAML: {}", fault.mark.line + 2, fault.msg)});
      } catch (const std::exception& fault) {
        found.skipped.push_back({.file = file, .reason = fault.what()});
      }
    }
  }
  return found;
}

}  // namespace meshledger::runtime
