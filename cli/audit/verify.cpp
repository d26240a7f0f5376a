#include "cli/audit/verification.hpp"
#include "cli/command_line.hpp"

namespace meshledger::cli {
namespace {

int run_verify(const CliArguments& args) {
  const auto named = args.find("LEDGER");
  return run_verification(
      args.settings, {.target = named ? Path{*named} : args.settings.ledger(),
                      .wants_json = args.has("--json"),
                      .form = {.explains = args.has("--explain")},
                      .verify_options = {.now = args.find_time("--now").value_or(system_time()),
                                         .trusted_checkpoint = trusted_checkpoint_in(args)}});
}

}  // namespace

Subcommand subcommands::verify() {
  using enum Parameter::Takes;
  return {.name = "verify",
          .summary = "Check a ledger for tampering and damage",
          .details =
              "It checks the log against every checkpoint in the folder of keys and in the "
              "repository.\nExits 0 if the ledger is clean, 1 if an error is caught, and 2 if it "
              "cannot be read.",
          .examples = {"meshledger verify",
                       "meshledger verify --checkpoint ledger.checkpoint --key ledger.pub"},
          .parameters = {{.name = "LEDGER",
                          .help = "A ledger's folder or exported events, or MeshFleet's database, "
                                  "export or legacy JSON. By default, the current ledger"},
                         checkpoint_parameter(),
                         checkpoint_key_parameter(),
                         {.name = "--now",
                          .placeholder = "TIME",
                          .help = "For MeshFleet's ledgers: the time at which to recount a council "
                                  "that records no time of its own"},
                         {.name = "--explain", .help = "Explain each finding", .takes = nothing},
                         {.name = "--json",
                          .help = "Print the report, with every finding, as JSON",
                          .takes = nothing}},
          .run = run_verify};
}

}  // namespace meshledger::cli
