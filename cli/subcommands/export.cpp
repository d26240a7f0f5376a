#include "inspect/transfer/export.hpp"

#include <stdexcept>

#include <unistd.h>

#include "bridges/web/report.hpp"
#include "cli/console.hpp"
#include "cli/copies.hpp"
#include "cli/exporting.hpp"
#include "cli/output.hpp"
#include "inspect/transfer/event_lines.hpp"

namespace meshledger::cli {
namespace {

int run(const Given& given) {
  const auto format = given.find("--format").value_or("events");
  if (format != "events" && format != "json" && format != "csv" && format != "html") {
    throw std::invalid_argument{
        fmt::format("--format takes events, json, csv or html, not '{}'", format)};
  }
  const auto name = given.find("FLEET");
  if (name && format != "html")
    throw std::invalid_argument{"only --format html can be of one fleet; a file goes after -o"};
  Workspace workspace{given.settings, Workspace::IfAbsent::refuse};
  std::optional<FleetId> fleet;
  if (name) fleet.emplace(workspace.id_named("fleets", *name).value_or(*name));
  export_as(format, workspace, given.find("--output"), fleet);
  return exit_status::success;
}

}  // namespace

void export_as(std::string_view format, Workspace& workspace,
               const std::optional<std::string>& file, const std::optional<FleetId>& fleet) {
  const auto& ledger = workspace.log().folder();
  if (file) require_outside(ledger, *file);
  Output output{file};
  ProgressBar bar{"Exporting"};
  const auto progress = !file && isatty(STDOUT_FILENO) == 1 ? unwatched : bar.progress();
  if (format == "events") {
    inspect::write_event_lines(workspace.log().read(), output.sink(), progress);
  } else if (format == "html") {
    const web::Sources sources{
        .log = workspace.log(), .store = workspace.store(), .policy = workspace.policy()};
    output.sink()(granted(web::report_of(sources, fleet, progress)));
  } else {
    const auto write = format == "json" ? inspect::write_export : inspect::write_timeline_csv;
    workspace.store().stream(
        [&](sqlite::Database& database) { write(database, output.sink(), progress); });
  }
  output.finish();
  if (file && is_regular_file(Path{*file})) remember_copy(ledger, *file);
}

Subcommand subcommands::export_ledger() {
  return {.name = "export",
          .summary = "Write the ledger out: its exact events, MeshFleet's JSON, a CSV or a report",
          .parameters = {{.name = "FLEET", .help = "For a report of only this fleet or run"},
                         {.name = "--format", .help = "events (the default), json, csv or html"},
                         output_parameter("A file to write, in place of standard output")},
          .run = run};
}

}  // namespace meshledger::cli
