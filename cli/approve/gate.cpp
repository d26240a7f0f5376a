#include "approvals/gate/views.hpp"
#include "cli/approve/evidence.hpp"
#include "cli/current_log.hpp"
#include "cli/output/console.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::cli {
namespace {

/// The commits to judge.
struct Candidate {
  git::Commits commits;
  /// As it was given, the main branch in full, or the commit that added the policy.
  std::string base;
  git::CommitId tip_id;
  git::CommitId base_id;

  Candidate(const CliArguments& args, const approvals::PolicyFile& policy)
      : commits{commits_in(args)},
        tip_id{commits.refs().resolve(args.find("--commit").value_or(""))} {
    if (auto named = args.find("--base")) {
      base = *std::move(named);
    } else if (auto main = commits.refs().main_branch()) {
      base = std::move(main->ref);
    } else {
      throw std::invalid_argument{
          "cannot tell which is the repository's main branch; name the target with --base"};
    }
    base_id = commits.refs().resolve(base);
    if (!args.has("--base") && base.starts_with("refs/heads/")) go_back_to(policy);
  }

  /// Anyone can commit to a local main branch, so that it has the commit vouches for nothing.
  void go_back_to(const approvals::PolicyFile& policy) {
    if (!commits.descends_from(base_id, tip_id)) return;
    for (const auto& path : policy.possible_paths()) {
      const auto start = commits.first_with(path, tip_id);
      if (start && commits.descends_from(base_id, *start)) base = base_id = *start;
    }
  }

  approvals::GateDecisions judge(const approvals::CouncilSource& council_source,
                                 const approvals::PolicyFile& policy) const {
    return approvals::Gate{commits, council_source, policy}.judge_range(tip_id, base_id);
  }
};

approvals::GateDecisions judge_by_ledger(const CliArguments& args, const Candidate& candidate,
                                         const approvals::PolicyFile& policy) {
  if (args.has("--key")) throw std::invalid_argument{"--key goes with --proof"};
  const auto log = log_to_read(args.settings.ledger());
  const auto snapshot = log.read();
  return candidate.judge(approvals::LogCouncilSource{snapshot}, policy);
}

approvals::GateDecisions judge_by_proofs(const CliArguments& args, const Candidate& candidate,
                                         const approvals::PolicyFile& policy) {
  auto key = policy.policy.ledger_key;
  if (const auto named = args.find("--key")) {
    const auto other = verifier_key_in(*named);
    if (key && key->text() != other.text())
      throw std::invalid_argument{"--key is not the policy's ledger_key"};
    key = other;
  }
  if (!key)
    throw std::invalid_argument{
        "--proof needs what `meshledger key` prints, as --key or as ledger_key in the policy"};
  approvals::ProofCouncilSource council_source;
  for (const auto& file : args.all("--proof"))
    council_source.add(value_or_throw(read_proof(file, *key)).evidence);
  return candidate.judge(council_source, policy);
}

int run_gate(const CliArguments& args) {
  const auto policy = policy_in(args);
  const Candidate candidate{args, policy};
  const auto decisions = args.has("--proof") ? judge_by_proofs(args, candidate, policy)
                                             : judge_by_ledger(args, candidate, policy);
  const bool is_approved = are_approved(decisions);
  if (args.has("--json")) {
    print_json(object_of({{"base", candidate.base}}, approvals::json_of(decisions)));
  } else {
    print(explanation_of(decisions));
    if (!args.has("--base"))
      print(printable_lines(fmt::format("The base is {}; --base names another.", candidate.base)));
    if (is_approved && candidate.commits.descends_from(candidate.base_id, candidate.tip_id))
      print(
          "The base has this commit already, so earlier ones were not judged; `meshledger audit` "
          "does that.\n");
    if (is_approved && args.has("--proof")) print("A proof cannot rule out a later council.\n");
  }
  return is_approved ? exit_status::success : exit_status::negative;
}

}  // namespace

Subcommand subcommands::gate() {
  using enum Parameter::Takes;
  return {
      .name = "gate",
      .summary = "Exit 0 only if a commit has the signed approvals that a policy asks for",
      .parameters =
          {{.name = "--commit", .help = "The git revision to judge", .takes = exactly_one},
           {.name = "--base",
            .help = "The target, by default the main branch. Every commit that it lacks is judged"},
           policy_parameter(),
           {.name = "--proof",
            .help = "Judge by these files from `meshledger prove`, with no ledger",
            .takes = several},
           {.name = "--key", .help = "The ledger's key for them, if the policy has no ledger_key"},
           repository_parameter(),
           json_flag()},
      .run = run_gate};
}

}  // namespace meshledger::cli
