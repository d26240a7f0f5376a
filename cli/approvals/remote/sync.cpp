#include "cli/approvals/remote/remote_ledger.hpp"
#include "cli/approvals/remote/syncing.hpp"
#include "cli/approvals/voter_dialog.hpp"
#include "cli/output/console.hpp"
#include "cli/output/style.hpp"
#include "landing/results.hpp"
#include "mesh/councils/ballots.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::cli {
namespace {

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
std::optional<JsonObject> witness_remote(const CliArguments& args, const Upstream& upstream,
                                         const approvals::VerifierKey& key) {
  const RemoteLedger remote{args, upstream, key};
  const auto latest = remote.witness().latest();
  if (!latest) return std::nullopt;
  const Style style{args.settings.environment, system_time()};
  std::vector<MessageId> open;
  for (const auto& evidence : remote.evidence().proposals()) {
    const auto& council = evidence.council;
    if (council && !mesh::check_voting_open(*council, style.now()))
      open.push_back(council->terms.council);
  }
  const auto news = fmt::format(
      "Witnessed a checkpoint of {}, which agrees with all that this clone has seen before. The "
      "ledger has {}.",
      counted(latest->end.index, "event"), counted(open.size(), "open proposal"));
  tell(args, style.wrapped({news}));
  if (!open.empty()) tell(args, style.command("pending", "  "));
  return object_of({{"events", latest->end.index}, {"proposals", open}});
}

/// The part of this machine's ledger. One that the policy does not pin publishes nothing.
JsonObject sync_own_ledger(const CliArguments& args, Upstream& upstream, bool publishes) {
  Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
  const auto report =
      publishes ? std::optional{sync_ledger(args, workspace, upstream)} : std::nullopt;
  const auto ended = report ? report->landings : follow_pull_requests(args, workspace);
  const auto landings = landing::json_of(mesh::History{workspace.log().read()}, ended);
  return object_of({{"published", report ? std::optional{json_of(*report)} : std::nullopt},
                    {"landings", member_of(landings, "landings")}});
}

int run_sync(const CliArguments& args) {
  Upstream upstream{args};
  const auto own = own_ledger_of(args);
  const bool publishes = speaks_for(own, upstream.target().ledger_key());
  auto result = own ? sync_own_ledger(args, upstream, publishes) : JsonObject{};
  if (!publishes) {
    upstream.fetch(upstream.open_exchange());
    report_policy_fault(upstream.target(), own);
    const auto key = upstream.target().ledger_key();
    if (!key && !own) upstream.reject_unpinned();
    if (key && !speaks_for(own, key))
      result = object_of({{"witnessed", witness_remote(args, upstream, *key)}}, std::move(result));
  }
  if (args.has("--json")) print_json(object_of({{"remote", upstream.name()}}, std::move(result)));
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::sync() {
  return {
      .name = "sync",
      .summary = "Exchange proposals, ballots and proofs through a git remote",
      .details =
          "On the ledger's machine, it casts the ballots that reviewers have pushed, records "
          "merged pull requests as landed, and publishes the repository's open proposals, proofs "
          "and a checkpoint under refs/meshledger/. It publishes no text and no local path. In any "
          "other clone it fetches those, and exits 1 if the ledger's history has been rewritten.",
      .examples = {"meshledger sync"},
      .parameters = {{.name = "REMOTE",
                      .help = "A remote's name or URL. By default where the target is pulled from"},
                     json_flag()},
      .run = run_sync};
}

}  // namespace meshledger::cli
