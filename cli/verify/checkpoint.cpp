#include "approvals/checkpoints/notary.hpp"
#include "cli/current_log.hpp"
#include "cli/output/console.hpp"
#include "cli/output/output.hpp"

namespace meshledger::cli {
namespace {

int run_checkpoint(const Given& given) {
  const auto log = log_as_stored(given.settings.ledger());
  const auto file = given.find("--output");
  if (file) require_outside(log.folder(), *file);
  Output output{file};
  output.sink()(approvals::Notary{given.settings.keys(), log}.sign());
  output.finish();
  return exit_status::success;
}

int run_key(const Given& given) {
  const auto log = log_as_stored(given.settings.ledger());
  print(approvals::Notary{given.settings.keys(), log}.verifier_key().text() + '\n');
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::checkpoint() {
  return {.name = "checkpoint",
          .summary =
              "Sign the log's size and root, to keep elsewhere. Exits 1 unless it extends the last",
          .parameters = {output_parameter(
              "A file to write, which stays as it is if nothing is signed")},
          .run = run_checkpoint};
}

Subcommand subcommands::key() {
  return {.name = "key",
          .summary = "Print the public key that checks this ledger's checkpoints",
          .run = run_key};
}

}  // namespace meshledger::cli
