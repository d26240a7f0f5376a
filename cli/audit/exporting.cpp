#include "cli/audit/exporting.hpp"

#include <unistd.h>

#include "bridges/web/report.hpp"
#include "cli/output/console.hpp"
#include "cli/output/output.hpp"
#include "cli/setup/ledger/copies.hpp"
#include "inspect/attribution/history_views.hpp"
#include "inspect/transfer/event_lines.hpp"
#include "inspect/transfer/export.hpp"
#include "mcp/changes/attributed_checkout.hpp"
#include "mcp/protocol/build.hpp"

namespace meshledger::cli {

void export_as(std::string_view format, Workspace& workspace,
               const std::optional<std::string>& file, const std::optional<FleetId>& fleet) {
  const auto& ledger = workspace.log().folder();
  if (file) require_outside(ledger, *file);
  Output output{file};
  ProgressBar bar{"Exporting", format == "agent-trace" ? "commits" : "events"};
  const auto progress = !file && isatty(STDOUT_FILENO) == 1 ? ignore_progress : bar.progress();
  if (format == "events") {
    inspect::write_event_lines(workspace.log().read(), output.sink(), progress);
  } else if (format == "agent-trace") {
    const auto checkout = mcp::attributed_checkout(workspace.log(), std::filesystem::current_path(),
                                                   workspace.worker_settings().environment);
    const auto log = workspace.log().read();
    inspect::Attributor attributor{mesh::History{log}, checkout};
    inspect::write_agent_trace(attributor, mcp::release_version(), output.sink(), progress);
  } else if (format == "html") {
    const web::Sources sources{.log = workspace.log(),
                               .store = workspace.store(),
                               .worker_settings = workspace.worker_settings()};
    output.sink()(value_or_throw(web::report_of(sources, fleet, progress)));
  } else {
    const auto write = format == "json" ? inspect::write_export : inspect::write_timeline_csv;
    workspace.store().stream(
        [&](sqlite::Database& database) { write(database, output.sink(), progress); });
  }
  output.finish();
  output.confirm("the export");
  // A trace holds no text that a redaction would have to reach.
  if (file && format != "agent-trace" && is_regular_file(Path{*file})) remember_copy(ledger, *file);
}

}  // namespace meshledger::cli
