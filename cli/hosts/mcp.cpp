#include "bridges/listener/side_listener.hpp"
#include "cli/command_line.hpp"
#include "cli/hosts/meshfleet_import.hpp"
#include "cli/hosts/restart.hpp"
#include "cli/hosts/toolsets.hpp"
#include "cli/output/console.hpp"
#include "cli/workspace.hpp"
#include "mcp/protocol/stdio.hpp"

namespace meshledger::cli {
namespace {

/// A token that is no good is refused call by call, and does not change the list.
std::optional<mcp::Toolsets> usual_toolsets(Workspace& workspace) {
  const auto log = workspace.log().read();
  const auto credentials = workspace.keyring().identify(mesh::History{log});
  return credentials ? mcp::toolsets_for(mesh::History{log}, credentials->caller) : std::nullopt;
}

bool serves_worker(const CliArguments& args) {
  return args.find("--attempt") || settings::is_child.in(args.settings.environment);
}

/// A worker's token is in its attempt's folder or its environment, so a restart keeps its identity.
/// A server without one may hold in memory the identity that it joined with, and would come back as
/// the operator. After an upgrade that server ends, and a person restarts it.
bool may_restart(const CliArguments& args) {
  return args.find("--attempt") || (serves_worker(args) && args.settings.token);
}

int serve_stdio(const CliArguments& args) {
  const auto toolsets = toolsets_in(args);
  const auto input = Descriptor::copy_of(STDIN_FILENO);
  const auto output = Descriptor::copy_of(STDOUT_FILENO);
  const auto attempt = args.find("--attempt");
  // A bad taxonomy stops the operator's server at once. A worker can do without a taxonomy.
  if (!attempt) std::ignore = settings::taxonomy.in(args.settings.environment);
  const AuditSandbox served{attempt ? args.settings.as_worker(AttemptId{*attempt}) : args.settings};
  auto settings = served.settings();
  settings.host = workers::HostProcess::of_this_process(settings.ledger());
  Workspace workspace{settings, Workspace::IfAbsent::create};
  adopt_meshfleet_ledger(workspace.log(), served.settings().environment);
  workspace.join_as_named();
  const auto& process = workspace.executor().services();
  bridges::SideListener listener{process, serves_worker(args)};
  const bool is_restartable = may_restart(args);
  mcp::serve_lines(workspace.executor(), process.with(process.keyring, listener.locator()),
                   process.tool_filter.listing(toolsets ? toolsets : usual_toolsets(workspace)),
                   input, output, interruption(),
                   [&] { return is_restartable && is_replaced(args.settings.program); });
  return exit_status::success;
}

int run_mcp(const CliArguments& args) {
  return may_restart(args) ? restarting_after_upgrade<serve_stdio>(args) : serve_stdio(args);
}

}  // namespace

Subcommand subcommands::mcp() {
  return {.name = "mcp",
          .summary = "Serve the tools to a host such as Claude Code, over stdio",
          .examples = {"meshledger mcp --toolsets core,changes"},
          .parameters = {toolsets_parameter(),
                         {.name = "--attempt",
                          .placeholder = "ID",
                          .help = "Act as this attempt's worker. meshledger passes this itself "
                                  "when it starts a worker"}},
          .run = run_mcp};
}

}  // namespace meshledger::cli
