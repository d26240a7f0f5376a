#include "cli/approvals/remote/syncing.hpp"

#include "cli/approvals/evidence.hpp"
#include "cli/approvals/voter_dialog.hpp"
#include "cli/output/console.hpp"
#include "cli/output/style.hpp"
#include "landing/remote/merges.hpp"
#include "landing/results.hpp"
#include "mcp/changes/voting.hpp"
#include "mesh/core/scope.hpp"
#include "mesh/councils/pins.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/checkout.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::cli {
namespace {

void tell_lines(const CliArguments& args, const std::string& text) {
  const Style style{args.settings.environment, system_time()};
  for (const auto& line : git::lines_in(trimmed(text))) tell(args, style.wrapped({line}));
}

Repository repository_around(const Workspace& workspace) {
  if (auto repository = workspace.repository()) return *std::move(repository);
  throw std::invalid_argument{"this folder is not in a git repository"};
}

std::optional<Refusal> cast_and_tell(const CliArguments& args, Workspace& workspace,
                                     const mesh::CastVote& vote, const Signer& key) {
  const auto outcome = mcp::cast_signed_vote(workspace.executor(), vote, key);
  if (!outcome && is_failure(outcome.refusal()))
    throw std::runtime_error{outcome.refusal().message};
  if (!outcome) return outcome.refusal();
  tell_lines(args,
             fmt::format("{} {} in council {}, which is {}. {}", vote.voter,
                         vote.approve ? "approved" : "declined", short_form(vote.council.str()),
                         name_of(outcome->status), outcome->sequel));
  if (vote.note) tell(args, printable_lines(vote.note->content(), quotation_margin));
  return std::nullopt;
}

void tell_of_publication(const CliArguments& args, const Upstream& upstream,
                         const approvals::Publication& publication) {
  const auto& [end, proposals, withheld] = publication;
  for (const auto& [council, reason] : withheld) {
    warn(fmt::format("council {} is not published, because {}", short_form(council.str()),
                     workers::without_credentials(reason)));
  }
  if (const auto& fault = upstream.target().fault) {
    warn(*fault);
  } else if (!proposals.empty() && !upstream.target().ledger_key()) {
    warn(
        "other clones will not believe this ledger until the policy on the remote has the output "
        "of `meshledger key` as its ledger_key");
  }
  tell_lines(
      args, fmt::format("Published to {}: {}, the proofs, and a checkpoint of {}.", upstream.name(),
                        counted(proposals.size(), "open proposal"), counted(end.index, "event")));
}

}  // namespace

SyncReport sync_ledger(const CliArguments& args, Workspace& workspace, Upstream& upstream) {
  const auto repository = repository_around(workspace);
  const auto exchange = upstream.open_exchange();
  upstream.fetch(exchange);
  if (upstream.target().shuts_out(workspace.log(), args.settings.environment)) {
    throw CommandRefused{
        "nothing was published, because the policy's ledger_key is that of another ledger, and "
        "other clones believe only that one"};
  }

  SyncReport report;
  workspace.executor().catch_up();
  report.ballots = approvals::BallotIntake::of(
      workspace.log(), exchange,
      std::bind_front(cast_and_tell, std::cref(args), std::ref(workspace)));
  warn_of(report.ballots.refused, warn);
  report.landings = follow_pull_requests(args, workspace);
  report.publication = publish(workspace.log(), args.settings.keys(), repository, exchange,
                               report.ballots.all_refs());
  tell_of_publication(args, upstream, report.publication);
  return report;
}

std::vector<LandingId> follow_pull_requests(const CliArguments& args, Workspace& workspace) {
  auto ended = landing::record_merges(workspace.log(), repository_around(workspace),
                                      args.settings.environment, warn);
  for (const auto& id : ended) {
    const auto snapshot = workspace.log().read();
    const mesh::History history{snapshot};
    tell_lines(args,
               landing::account_of(history, mesh::Landing::known(history, id, Reading::with_text)));
  }
  workspace.dispatcher().advance();
  return ended;
}

void sync_before_landing(const CliArguments& args, Workspace& workspace) try {
  const auto takes_pushed_ballots = [&] {
    const auto snapshot = workspace.log().read();
    const mesh::Present present{snapshot};
    return std::ranges::any_of(
        present.all(mesh::keys::open_councils()), [&](const CouncilOpened& terms) {
          return mesh::has_ssh_key(mesh::pins_of(terms)) &&
                 !mesh::is_moot(present, terms.council) &&
                 mesh::repository_of(present, terms) == workspace.repository();
        });
  };
  if (!takes_pushed_ballots()) return;
  Upstream upstream{args};
  sync_ledger(args, workspace, upstream);
} catch (const std::runtime_error& failure) {
  warn("ballots that were pushed may be missing: " + workers::without_credentials(failure.what()));
}

}  // namespace meshledger::cli
