#include <stdexcept>

#include "cli/audit/exporting.hpp"
#include "cli/output/output.hpp"
#include "cli/repository_scope.hpp"

namespace meshledger::cli {
namespace {

int run_export(const CliArguments& args) {
  const auto format = args.find("--format").value_or("events");
  if (format != "events" && format != "json" && format != "csv" && format != "html" &&
      format != "agent-trace") {
    throw std::invalid_argument{
        fmt::format("--format takes events, json, csv, html or agent-trace, not '{}'", format)};
  }
  const auto name = args.find("FLEET");
  if (name && format != "html")
    throw std::invalid_argument{
        "only --format html can be limited to one fleet; to name an output file, use -o FILE"};
  Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
  std::optional<FleetId> fleet;
  if (name) fleet.emplace(workspace.id_of(mesh::IdKind::fleet, *name));
  if (const auto repository = workspace.repository(); repository && format == "agent-trace") {
    require_in_scope(workspace, *repository);
  } else {
    require_in_scope(workspace, fleet);
  }
  export_as(format, workspace, args.find("--output"), fleet);
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::export_ledger() {
  return {.name = "export",
          .summary = "Write the ledger as events, JSON, CSV or an HTML report",
          .examples = {"meshledger export --format html -o report.html",
                       "meshledger export -o events.jsonl"},
          .parameters = {{.name = "FLEET",
                          .help = "With --format html, report on only this fleet or run",
                          .offers = {NameKind::fleet}},
                         {.name = "--format",
                          .placeholder = "FORMAT",
                          .help = "events (the default), json, csv, html, or agent-trace for the "
                                  "lines that agents wrote in this branch"},
                         output_parameter("Write to this file instead of standard output")},
          .run = run_export};
}

}  // namespace meshledger::cli
