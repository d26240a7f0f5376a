#include "approvals/checkpoints/checkpoint_signer.hpp"
#include "approvals/checkpoints/witness.hpp"
#include "cli/current_log.hpp"
#include "cli/output/console.hpp"
#include "cli/output/output.hpp"
#include "cli/output/style.hpp"
#include "landing/checkpoints.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::cli {
namespace {

std::string advice_after(const approvals::RestoreNotice& restore) {
  return fmt::format(
      "The ledger now signs the restored log, of {}. Its checkpoints of up to {} are given up.\n\n"
      "Run `meshledger sync` in each repository. Then every clone that remembers a lost checkpoint "
      "raises the alarm, and so does CI. Give your team this command yourself, since it is your "
      "word that they need:\n  git config {} {}",
      counted(restore.resumed.end.index, "event"), restore.abandoned.end.index,
      approvals::Witness::restore_setting, restore.id());
}

void give_up_lost_checkpoints(const CliArguments& args, const eventlog::Log& log) {
  const auto& settings = args.settings;
  settings.require_operator("give up checkpoints");
  approvals::CheckpointSigner signer{settings.keys(), log};
  const auto restore = landing::accept_restore(signer, log, settings.environment, ".");
  print(Style{settings.environment, log.now()}.advice(
      restore ? advice_after(*restore)
              : "The log extends every checkpoint on this machine, so none was given up."));
}

int run_checkpoint(const CliArguments& args) {
  const auto log = log_as_stored(args.settings.ledger());
  const auto file = args.find("--output");
  if (file) require_outside(log.folder(), *file);
  Output output{file};
  if (args.has("--after-restore")) give_up_lost_checkpoints(args, log);
  if (file || !args.has("--after-restore"))
    output.sink()(approvals::CheckpointSigner{args.settings.keys(), log}.sign());
  output.finish();
  output.confirm("the checkpoint");
  return exit_status::success;
}

int run_key(const CliArguments& args) {
  const auto log = log_as_stored(args.settings.ledger());
  const auto key = approvals::CheckpointSigner{args.settings.keys(), log}.verifier_key();
  print(args.has("--pem") ? pem_of(key.key) : key.text() + '\n');
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::checkpoint() {
  return {
      .name = "checkpoint",
      .summary = "Sign the log's size and root, so that a rewrite is detected",
      .details =
          "Each approval and landing signs one by itself. To keep one elsewhere, write it to a "
          "file, and give that to `meshledger verify --checkpoint`.\nExits 1, and signs nothing, "
          "if events that the last checkpoint covered have changed or are gone.",
      .examples = {"meshledger checkpoint -o ledger.checkpoint",
                   "meshledger checkpoint --after-restore"},
      .parameters =
          {output_parameter("Write to this file instead of standard output. A failure leaves the "
                            "file unchanged"),
           {.name = "--after-restore",
            .help = "You restored a backup on purpose: give up the checkpoints of what was lost",
            .takes = Parameter::Takes::nothing}},
      .run = run_checkpoint};
}

Subcommand subcommands::key() {
  return {.name = "key",
          .summary = "Print the public key that checks this ledger's checkpoints",
          .examples = {"meshledger key > ledger.pub", "meshledger key --pem > ledger.pem"},
          .parameters =
              {{.name = "--pem",
                .help = "Print it in PEM, for the tools that check what `meshledger attest` signs",
                .takes = Parameter::Takes::nothing}},
          .run = run_key};
}

}  // namespace meshledger::cli
