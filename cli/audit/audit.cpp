#include "approvals/gate/audit.hpp"

#include <set>

#include "approvals/gate/views.hpp"
#include "cli/approvals/evidence.hpp"
#include "cli/approvals/remote/remote_ledger.hpp"
#include "cli/current_log.hpp"
#include "cli/output/console.hpp"
#include "cli/output/output.hpp"
#include "cli/setup/ledger/copies.hpp"
#include "inspect/attribution/history_views.hpp"
#include "mcp/changes/attributed_checkout.hpp"
#include "platform/formats/json/writer.hpp"
#include "platform/git/repository.hpp"
#include "schema/errors.hpp"

namespace meshledger::cli {
namespace {

std::string report_of(const approvals::GateDecisions& decisions,
                      const approvals::AgentShares& shares, std::string_view format) {
  if (format == "json") return to_indented_text(approvals::json_of(decisions, shares));
  return format == "csv" ? csv_of(decisions, shares) : table_of(decisions, shares);
}

approvals::AgentShares shares_in(const approvals::GateDecisions& decisions,
                                 const CliArguments& args, const eventlog::Log& log) {
  const auto directory = absolute(repository_in(args));
  if (!git::top_of(directory)) return {};  // No agent works in a bare repository.
  git::CommitIds commits;
  for (const auto& decision : decisions)
    std::ranges::transform(decision.commits, std::back_inserter(commits), &git::Commit::id);
  const auto checkout = mcp::attributed_checkout(log, directory, args.settings.environment);
  const auto snapshot = log.read();
  inspect::Attributor attributor{mesh::History{snapshot}, checkout};
  return inspect::agent_shares_of(attributor, commits,
                                  ProgressBar{"Attributing", "commits"}.progress());
}

void write_evidence(const CliArguments& args, const eventlog::Log& log, const git::Commits& commits,
                    const approvals::GateDecisions& decisions, const Path& folder) {
  std::set<MessageId> councils;
  for (const auto& decision : decisions) {
    for (const auto& approval : decision.approvals)
      councils.insert(approval.change_council.council);
  }
  approvals::CheckpointSigner checkpoint_signer{args.settings.keys(), log};
  const auto checkpoint = checkpoint_signer.sign();
  create_directories(folder / "proofs");
  remember_copy(log.folder(), folder);
  write_file(folder / "ledger.checkpoint", checkpoint);
  write_file(folder / "ledger.key", checkpoint_signer.verifier_key().text() + '\n');
  const auto reading = args.has("--no-text") ? Reading::typed_fields : Reading::with_text;
  for (const auto& council : councils) {
    if (council.str().find('/') != std::string::npos)
      throw DamagedLedger{
          "a council's id contains a slash, which only a forged id can; run `meshledger verify`"};
    write_file(folder / "proofs" / (council.str() + ".json"),
               approvals::make_proof(checkpoint_signer, council, reading));
  }
  // A council's proof has the tests and reviews of the commits that were voted on, but knows
  // nothing of a rebase or a merge that was made by hand.
  const mesh::History history{checkpoint_signer.log()};
  for (const auto& decision : decisions) {
    if (decision.tests.empty() && decision.reviews.empty()) continue;
    const auto& commit = decision.commits.front().id;
    const auto contents = approvals::ProofContents::of(history, commits, commit);
    if (contents.is_empty()) continue;
    write_file(folder / "proofs" / (commit + ".json"),
               approvals::make_proof(checkpoint_signer, contents, reading));
  }
}

int run_audit(const CliArguments& args) {
  const auto format = args.find("--format").value_or("text");
  if (format != "text" && format != "csv" && format != "json")
    throw std::invalid_argument{fmt::format("--format takes text, csv or json, not '{}'", format)};
  const auto from = args.find_time("--from").value_or(Time::min());
  const auto to = args.find_time("--to").value_or(Time::max());
  if (from >= to) throw std::invalid_argument{"--from must be before --to"};
  const auto folder = args.find("--output");
  if (folder) require_empty_folder(*folder);

  const auto commits = commits_in(args);
  auto policy = policy_in(args, commits, main_branch_of(commits));
  const auto judge = [&](const approvals::EvidenceSource& evidence_source,
                         const std::optional<PublicKey>& own_key) {
    policy.own_key = own_key;
    return approvals::audit({.revision = args.find("--branch").value_or("HEAD"),
                             .from = from,
                             .to = to,
                             .follows_policy = !args.has("--policy")},
                            commits, evidence_source, policy,
                            ProgressBar{"Auditing", "commits"}.progress());
  };
  approvals::GateDecisions decisions;
  approvals::AgentShares shares;
  if (const auto remote = RemoteLedger::with_key(args, policy.policy.ledger_key)) {
    if (folder)
      throw std::invalid_argument{"--output needs the ledger, which is on another machine"};
    decisions = judge(remote->evidence(), remote->key().key);
  } else {
    const auto log = log_to_read(args.settings.ledger());
    const auto own_key = own_key_of(args, log.read());
    decisions = judge(approvals::LogEvidenceSource{log.read()}, own_key);
    shares = shares_in(decisions, args, log);
    if (folder) write_evidence(args, log, commits, decisions, *folder);
  }
  const auto report = report_of(decisions, shares, format);
  if (folder) write_file(Path{*folder} / ("audit." + (format == "text" ? "txt" : format)), report);
  print(report);
  return are_approved(decisions) ? exit_status::success : exit_status::negative;
}

}  // namespace

Subcommand subcommands::audit() {
  return {
      .name = "audit",
      .summary = "List who approved each commit, with its tests and reviews",
      .details = "Exits 1 if a commit is UNAPPROVED.",
      .examples = {"meshledger audit --from 4w"},
      .parameters =
          {repository_parameter(),
           {.name = "--branch",
            .placeholder = "REV",
            .help = "The branch or commit whose history to audit. By default HEAD",
            .offers = {NameKind::branch}},
           {.name = "--policy",
            .placeholder = "FILE",
            .help = "Judge every commit by this policy. By default each is judged by the "
                    ".meshledger/policy.yaml that its parent has"},
           {.name = "--from",
            .placeholder = "TIME",
            .help = "Start at this time, such as 2026-01-01 or 4w (four weeks ago)"},
           {.name = "--to", .placeholder = "TIME", .help = "End just before this time"},
           {.name = "--format", .placeholder = "FORMAT", .help = "text (the default), csv or json"},
           output_parameter(
               "Also write the report, the proofs and a checkpoint to this new folder"),
           {.name = "--no-text",
            .help = "Leave the proposals, the notes and the tests' output out of the proofs",
            .takes = Parameter::Takes::nothing}},
      .run = run_audit};
}

}  // namespace meshledger::cli
