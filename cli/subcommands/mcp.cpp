#include <csignal>

#include <sys/eventfd.h>
#include <unistd.h>

#include "cli/command_line.hpp"
#include "cli/workspace.hpp"
#include "mcp/stdio.hpp"

namespace meshledger::cli {
namespace {

/// Becomes readable on the first SIGTERM or SIGINT, so that the server can close the projections
/// and leave them whole in one file. A second signal ends the process at once.
const Descriptor& interruption() {
  static const Descriptor event{eventfd(0, EFD_CLOEXEC)};
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { eventfd_write(event.number(), 1); };
  action.sa_flags = static_cast<int>(SA_RESETHAND) | SA_RESTART;
  for (const int signal : {SIGTERM, SIGINT}) sigaction(signal, &action, nullptr);
  return event;
}

int run(const Given& given) {
  const auto input = Descriptor::copy_of(STDIN_FILENO);
  const auto output = Descriptor::copy_of(STDOUT_FILENO);
  const auto attempt = given.find("--attempt");
  Workspace workspace{attempt ? given.settings.as_worker(AttemptId{*attempt}) : given.settings,
                      Workspace::IfAbsent::create};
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
