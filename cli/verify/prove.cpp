#include "approvals/proofs/evidence_views.hpp"
#include "cli/approve/evidence.hpp"
#include "cli/maintain/copies.hpp"
#include "cli/output/console.hpp"
#include "cli/output/output.hpp"
#include "cli/repository_scope.hpp"
#include "cli/workspace.hpp"

namespace meshledger::cli {
namespace {

int run_prove(const CliArguments& args) {
  Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
  const auto& log = workspace.log();
  const auto id = workspace.message_named(args.find("ID").value_or(""));
  require_in_scope(workspace, mesh::IdKind::message, id.str());
  const auto file = args.find("--output");
  if (file) require_outside(log.folder(), *file);
  Output output{file};
  const auto reading = args.has("--no-text") ? Reading::typed_fields : Reading::with_text;
  // The signer holds a lock, which a slow reader of the output must not prolong.
  const auto proof = [&] {
    approvals::CheckpointSigner checkpoint_signer{args.settings.keys(), log};
    return approvals::make_proof(checkpoint_signer, id, reading);
  }();
  output.sink()(proof);
  output.finish();
  output.confirm("the proof");
  if (file && reading == Reading::with_text && is_regular_file(Path{*file}))
    remember_copy(log.folder(), *file);

  const auto snapshot = log.read();
  if (const mesh::History history{snapshot};
      history.has(mesh::keys::council(id)) && !history.has(mesh::keys::resolution(id)))
    warn(
        "this council has no recorded outcome yet, so `meshledger gate` will not accept the proof");
  return exit_status::success;
}

int run_check(const CliArguments& args) {
  const auto proven =
      read_proof(args.find("FILE").value_or(""), verifier_key_in(args.find("--key").value_or("")));
  if (args.has("--json")) {
    print_json(proven ? approvals::json_of(*proven)
                      : object_of({{"ok", false}, {"error", proven.refusal().message}}));
    return proven ? exit_status::success : exit_status::negative;
  }
  print(text_of(value_or_throw(proven)));
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::prove() {
  using enum Parameter::Takes;
  return {
      .name = "prove",
      .summary = "Write a proof of one council or message",
      .details =
          "Anyone with the ledger's public key can check the proof, with `meshledger check-proof`.",
      .parameters = {{.name = "ID",
                      .help = "The id of the council or message, or that id's last 8 characters",
                      .takes = exactly_one},
                     output_parameter("Write to this file instead of standard output"),
                     {.name = "--no-text",
                      .help = "Leave out the subject, the proposal and the notes",
                      .takes = nothing}},
      .run = run_prove};
}

Subcommand subcommands::check_proof() {
  using enum Parameter::Takes;
  return {.name = "check-proof",
          .summary = "Check a proof without the ledger, and print what it proves",
          .details = "Exits 1 if the proof is not valid.",
          .parameters =
              {{.name = "FILE", .help = "A proof from `meshledger prove`", .takes = exactly_one},
               {.name = "--key",
                .placeholder = "KEY",
                .help = "The public key from `meshledger key`, or a file that contains it",
                .takes = exactly_one},
               json_flag()},
          .run = run_check};
}

}  // namespace meshledger::cli
