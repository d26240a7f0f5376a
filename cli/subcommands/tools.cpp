#include <fmt/ranges.h>

#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "mcp/catalog.hpp"

namespace meshledger::cli {
namespace {

constexpr std::string_view preamble = R"(# Tools

`meshledger tools` prints this page from the declarations that the server lists and validates with.
[reference.md](reference.md) covers results, errors and identity. Every tool also takes a `token`,
and every one that writes an `idempotency_key`. A name may stand for the id of a joined agent or of
its fleet.
)";

std::string_view need_of(bool is_required, mcp::Property::Default own) {
  if (own != mcp::Property::Default::none) return "without a token";
  return is_required ? "yes" : "no";
}

std::string rows_for(const mcp::Shape& object, const std::string& prefix) {
  std::string rows;
  for (const auto& [name, shape, description, is_required, own] : object.properties) {
    if (description.empty()) continue;
    rows += fmt::format("| `{}{}` | {} | {} | {} |\n", prefix, name, need_of(is_required, own),
                        describe(*shape), description);
    if (shape->element) rows += rows_for(*shape->element, fmt::format("{}{}[].", prefix, name));
  }
  return rows;
}

int run(const Given& /*given*/) {
  print(preamble);
  for (const auto& tool : mcp::catalog()) {
    std::vector<std::string_view> toolsets;
    for (const auto toolset : tool.toolsets)
      toolsets.push_back(mcp::toolset_names.at(static_cast<std::size_t>(toolset)));
    print(fmt::format("\n## {}\n\n{} *{} Toolsets: {}.*\n", tool.name, tool.description,
                      tool.writes() ? "Writes." : "Read-only.", fmt::join(toolsets, ", ")));
    if (const auto rows = rows_for(tool.input, ""); !rows.empty())
      print("\n| Argument | Required | Value | Meaning |\n|---|---|---|---|\n" + rows);
  }
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::tools() {
  return {.name = "tools", .summary = "Describe every tool and its arguments", .run = run};
}

}  // namespace meshledger::cli
