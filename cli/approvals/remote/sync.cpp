#include "cli/approvals/remote/syncing.hpp"
#include "cli/output/console.hpp"
#include "landing/results.hpp"
#include "mesh/core/aliases.hpp"
#include "mesh/councils/ballots.hpp"
#include "platform/formats/terminal.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::cli {
namespace {

struct SyncOutput {
  std::string text;
  JsonObject json;
};

JsonObject json_of(const SyncReport& report) {
  JsonArray cast;
  for (const auto& pushed : report.ballots.cast) {
    const auto& ballot = pushed.ballot;
    cast.emplace_back(object_of({{"message_id", ballot.council},
                                 {"voter", ballot.vote.voter},
                                 {"approve", ballot.vote.approve}}));
  }
  JsonArray refused;
  for (const auto& [ref, reason] : report.ballots.refused)
    refused.emplace_back(object_of({{"ref", ref}, {"reason", reason}}));
  return object_of({{"events", report.publication.end.index},
                    {"proposals", report.publication.proposals},
                    {"ballots", std::move(cast)},
                    {"refused", std::move(refused)}});
}

/// The part of a clone whose machine lacks the ledger that the policy pins.
void witness_remote(const CliArguments& args, const approvals::VerifierKey& key, const Style& style,
                    SyncOutput& output) {
  const RemoteLedger remote{args, key};
  const auto latest = remote.witness().latest();
  if (!latest) {
    output.text +=
        style.wrapped({"The ledger that the policy pins has published nothing here yet. "
                       "Run `meshledger sync` on its machine."});
    return;
  }
  std::vector<MessageId> open;
  for (const auto& [events, council] : remote.evidence().proposals()) {
    if (council && !mesh::check_voting_open(*council, style.now()))
      open.push_back(council->terms.council);
  }
  output.text += style.wrapped({fmt::format(
      "Witnessed a checkpoint of {}, which agrees with all that this clone has seen before. The "
      "ledger has {}.",
      counted(latest->end.index, "event"), counted(open.size(), "open proposal"))});
  if (!open.empty()) output.text += style.command("pending", "  ");
  set_member(output.json, "witnessed",
             object_of({{"events", latest->end.index}, {"proposals", open}}));
}

bool has_worked_in_repository(Workspace& workspace) {
  const auto repository = workspace.repository();
  return repository && mesh::first_event_in(mesh::History{workspace.log().read()}, *repository);
}

int run_sync(const CliArguments& args) {
  const auto remote = remote_in(args);
  const Style style{args.settings.environment, system_time()};
  const auto own = own_ledger_of(args);
  const auto pins_other = [&](const std::optional<approvals::VerifierKey>& key) {
    return key && key->ledger() != own;
  };
  SyncOutput output{.text = "",
                    .json = object_of({{"remote", workers::without_credentials(remote.name())}})};
  if (own) {
    Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
    if (!pins_other(pinned_key_of(args)) || has_worked_in_repository(workspace)) {
      const auto report = sync_ledger(args, workspace, remote);
      output.text = describe(style, report);
      set_member(output.json, "published", json_of(report));
      const auto ended = landing::json_of(mesh::History{workspace.log().read()}, report.landings);
      set_member(output.json, "landings", member_of(ended, "landings"));
    }
  }
  if (output.text.empty())
    approvals::Exchange{".", args.settings.environment, remote}.fetch(target_branch_of(args));
  if (const auto key = pinned_key_of(args); key && pins_other(key)) {
    witness_remote(args, *key, style, output);
  } else if (!own) {
    throw std::invalid_argument{
        "this machine has no ledger, and the policy on the target pins none; on the ledger's "
        "machine, add the output of `meshledger key` to the policy as its ledger_key"};
  }
  args.has("--json") ? print_json(output.json) : print(output.text);
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::sync() {
  return {.name = "sync",
          .summary = "Exchange proposals, ballots and proofs through a git remote",
          .details =
              "On the ledger's machine, it casts the ballots that reviewers have pushed, records "
              "merged pull requests as landed, and "
              "publishes the repository's open proposals, proofs and a checkpoint under "
              "refs/meshledger/. It publishes no text and no local path. In any other clone it "
              "fetches those, and exits 1 if the ledger's history has been rewritten.",
          .examples = {"meshledger sync"},
          .parameters = {{.name = "REMOTE",
                          .help = "A remote's name or URL. By default where the target is pushed"},
                         json_flag()},
          .run = run_sync};
}

}  // namespace meshledger::cli
