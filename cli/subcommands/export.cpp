#include "inspect/transfer/export.hpp"

#include <stdexcept>

#include <unistd.h>

#include "cli/console.hpp"
#include "cli/copies.hpp"
#include "cli/exporting.hpp"
#include "cli/output.hpp"
#include "inspect/transfer/event_lines.hpp"

namespace meshledger::cli {
namespace {

int run(const Given& given) {
  const auto format = given.find("--format").value_or("events");
  if (format != "events" && format != "json" && format != "csv") {
    throw std::invalid_argument{
        fmt::format("--format takes events, json or csv, not '{}'", format)};
  }
  Workspace workspace{given.settings, Workspace::IfAbsent::refuse};
  export_as(format, workspace, given.find("--output"));
  return exit_status::success;
}

}  // namespace

void export_as(std::string_view format, Workspace& workspace,
               const std::optional<std::string>& file) {
  const auto& ledger = workspace.log().folder();
  if (file) require_outside(ledger, *file);
  Output output{file};
  ProgressBar bar{"Exporting"};
  const auto progress = !file && isatty(STDOUT_FILENO) == 1 ? unwatched : bar.progress();
  if (format == "events") {
    inspect::write_event_lines(workspace.log().read(), output.sink(), progress);
  } else {
    const auto write = format == "json" ? inspect::write_export : inspect::write_timeline_csv;
    workspace.store().stream(
        [&](sqlite::Database& database) { write(database, output.sink(), progress); });
  }
  output.finish();
  if (file && is_regular_file(Path{*file})) remember_copy(ledger, *file);
}

Subcommand subcommands::export_ledger() {
  return {
      .name = "export",
      .summary = "Write the ledger out: its exact events, MeshFleet's JSON, or the timeline as CSV",
      .parameters = {{.name = "--format", .help = "events (the default), json or csv"},
                     output_parameter("A file to write, in place of standard output")},
      .run = run};
}

}  // namespace meshledger::cli
