#include <algorithm>

#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "mcp/catalog.hpp"

namespace meshledger::cli {
namespace {

constexpr std::string_view preamble = R"(# Tools

`meshledger tools` prints this page from the declarations that the server lists and validates with.
Every tool also takes `token`, and every tool that writes takes `idempotency_key`;
[reference.md](reference.md) explains both, with the errors and limits.
)";

std::string row_for(const std::string& name, const Json& shape, bool is_required) {
  auto rows = fmt::format("| `{}` | {} | {} | {} |\n", name, is_required ? "yes" : "",
                          mcp::shape::describe(shape), shape.value("description", ""));
  const auto item = shape.value("items", Json::object());
  const auto members = item.value("properties", Json::object());
  const auto required = item.value("required", std::vector<std::string>{});
  for (const auto& [member, its_shape] : members.items()) {
    rows += row_for(fmt::format("{}[].{}", name, member), its_shape,
                    std::ranges::count(required, member) > 0);
  }
  return rows;
}

std::string section_for(const mcp::Tool& tool) {
  auto text = fmt::format("\n## {}\n\n{} *{}*\n", tool.name, tool.description,
                          tool.writes() ? "Writes." : "Read-only.");
  if (!tool.arguments.empty())
    text += "\n| Argument | Required | Value | Meaning |\n|---|---|---|---|\n";
  for (const auto& [name, shape, is_required] : tool.arguments)
    text += row_for(name, shape, is_required);
  return text;
}

int run(const Given& /*given*/) {
  print(preamble);
  for (const auto& tool : mcp::catalog()) print(section_for(tool));
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::tools() {
  return {.name = "tools", .summary = "Describe every tool and its arguments", .run = run};
}

}  // namespace meshledger::cli
