#include "inspect/verify/verify.hpp"

#include <limits>

#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "inspect/json_views.hpp"
#include "inspect/text_views.hpp"
#include "mesh/keys.hpp"

namespace meshledger::cli {
namespace {

/// Of each class. More would scroll the first ones off the screen.
constexpr std::size_t findings_in_text = 20;

int run(const Given& given) {
  const auto named = given.find("LEDGER");
  const eventlog::Log log{named ? Path{*named} : given.settings.ledger(), eventlog::Access::read,
                          mesh::indexer()};

  const auto most =
      given.has("--json") ? std::numeric_limits<std::size_t>::max() : findings_in_text;
  const auto report = inspect::verify(log, most, ProgressBar{"Verifying"}.progress());
  if (given.has("--json")) {
    print_json(inspect::json_of(report, most));
  } else {
    print(inspect::text_of(report));
  }
  return report.is_clean() ? exit_status::success : exit_status::negative;
}

}  // namespace

Subcommand subcommands::verify() {
  return {
      .name = "verify",
      .summary = "Check a ledger against its log. Exits 0 if clean, 1 if caught, 2 if unreadable",
      .parameters = {{.name = "LEDGER", .help = "The ledger's folder, if not the usual one"},
                     {.name = "--json",
                      .help = "Print the report, with every finding, as JSON",
                      .takes = Parameter::Takes::nothing}},
      .run = run};
}

}  // namespace meshledger::cli
