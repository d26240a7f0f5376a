#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "cli/meshfleet.hpp"
#include "cli/workspace.hpp"
#include "mcp/stdio.hpp"

namespace meshledger::cli {
namespace {

int run(const Given& given) {
  const auto input = Descriptor::copy_of(STDIN_FILENO);
  const auto output = Descriptor::copy_of(STDOUT_FILENO);
  const auto attempt = given.find("--attempt");
  Workspace workspace{attempt ? given.settings.as_worker(AttemptId{*attempt}) : given.settings,
                      Workspace::IfAbsent::create};
  adopt_meshfleet_ledger(workspace.log(), given.settings.environment);
  mcp::serve_lines(workspace.desk(), input, output, interruption());
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::mcp() {
  return {
      .name = "mcp",
      .summary = "Serve the tools to an agent host, as MCP over stdio",
      .parameters =
          {{.name = "--attempt",
            .help =
                "Act as this attempt's worker. Supervisors give it to the hosts that they start"}},
      .run = run};
}

}  // namespace meshledger::cli
