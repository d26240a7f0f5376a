#include "inspect/verify/checks.hpp"

#include "cli/command_line.hpp"
#include "cli/output/console.hpp"

namespace meshledger::cli {
namespace {

constexpr std::string_view checks_preamble = R"(# Checks

`meshledger checks` prints this page from the list that the verifier reports with. Those from
`fleet` on are MeshFleet's. [Verifying](../guides/verifying.md) says which findings are anomalies.

| Check | A finding means |
|---|---|
)";

int run_checks(const CliArguments& /*args*/) {
  print(checks_preamble);
  for (const auto& [id, meaning] : inspect::checks)
    print(fmt::format("| `{}` | {} |\n", id, meaning));
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::checks() {
  return {.name = "checks", .summary = "Describe every check of the verifier", .run = run_checks};
}

}  // namespace meshledger::cli
