#include "cli/approvals/remote/syncing.hpp"

#include "cli/approvals/evidence.hpp"
#include "cli/output/console.hpp"
#include "landing/merges.hpp"
#include "landing/pinned_key.hpp"
#include "landing/results.hpp"
#include "mcp/changes/voting.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/checkout.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::cli {
namespace {

void warn_of_unseen(const CliArguments& args, Workspace& workspace,
                    const approvals::Publication& publication) {
  for (const auto& council : publication.withheld) {
    warn(
        fmt::format("council {} is not published, because an earlier release stored a local path "
                    "in it; propose the change again",
                    short_form(council.str())));
  }
  if (publication.proposals.empty()) return;
  const auto pinned = pinned_key_of(args);
  if (!pinned || pinned->key != own_key_of(args, workspace.log().read())) {
    warn(
        "other clones will not believe this ledger until the policy on the remote has the output "
        "of `meshledger key` as its ledger_key");
  }
}

}  // namespace

SyncReport sync_ledger(const CliArguments& args, Workspace& workspace, const git::Remote& remote) {
  const auto repository = workspace.repository();
  if (!repository) throw std::invalid_argument{"this folder is not in a git repository"};
  const approvals::Exchange exchange{".", args.settings.environment, remote};
  exchange.fetch(target_branch_of(args));
  landing::require_publisher(workspace.log(), ".", args.settings.environment);

  SyncReport report{.remote = workers::without_credentials(remote.name())};
  const auto cast = [&](const mesh::CastVote& vote, const Signer& key) -> std::optional<Refusal> {
    const auto outcome = mcp::cast_signed_vote(workspace.executor(), vote, key);
    if (!outcome && is_failure(outcome.refusal()))
      throw std::runtime_error{outcome.refusal().message};
    if (!outcome) return outcome.refusal();
    report.sequels.push_back(fmt::format(
        "{} {} in council {}, which is {}. {}", vote.voter, vote.approve ? "approved" : "declined",
        short_form(vote.council.str()), name_of(outcome->status), outcome->sequel));
    return std::nullopt;
  };
  workspace.executor().catch_up();
  report.ballots = approvals::BallotIntake::of(workspace.log(), exchange, cast);
  for (const auto& refused : report.ballots.refused) warn(refused.describe());
  report.landings =
      landing::record_merges(workspace.log(), *repository, args.settings.environment, warn);
  for (const auto& id : report.landings) {
    const auto snapshot = workspace.log().read();
    const mesh::History history{snapshot};
    report.sequels.push_back(
        landing::account_of(history, mesh::Landing::known(history, id, Reading::with_text)));
  }
  workspace.dispatcher().advance();

  report.publication = publish(workspace.log(), args.settings.keys(), *repository, exchange,
                               report.ballots.all_refs());
  warn_of_unseen(args, workspace, report.publication);
  return report;
}

std::string describe(const Style& style, const SyncReport& report) {
  std::string text;
  for (const auto& sequel : report.sequels) {
    for (const auto& line : git::lines_in(trimmed(sequel))) text += style.wrapped({line});
  }
  const auto& [end, proposals, withheld] = report.publication;
  return text + style.wrapped({fmt::format(
                    "Published to {}: {}, the proofs, and a checkpoint of {}.", report.remote,
                    counted(proposals.size(), "open proposal"), counted(end.index, "event"))});
}

}  // namespace meshledger::cli
