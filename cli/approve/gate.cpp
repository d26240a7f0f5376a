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
  /// The value of --base, or the main branch's full name, or the commit that added the policy.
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

  /// Anyone can commit to a local main branch, so being on that branch proves nothing. If the
  /// commit is there already, the target moves back to the commit that added the policy.
  void go_back_to(const approvals::PolicyFile& policy) {
    if (!commits.descends_from(base_id, tip_id)) return;
    for (const auto& path : policy.possible_paths()) {
      const auto start = commits.first_with(path, tip_id);
      if (start && commits.descends_from(base_id, *start)) base = base_id = *start;
    }
  }

  approvals::GateDecisions judge(const approvals::EvidenceSource& evidence_source,
                                 const approvals::PolicyFile& policy) const {
    return approvals::Gate{commits, evidence_source, policy}.judge_range(tip_id, base_id);
  }
};

approvals::GateDecisions judge_by_ledger(const CliArguments& args, const Candidate& candidate,
                                         approvals::PolicyFile policy) {
  if (args.has("--key"))
    throw std::invalid_argument{"--key only checks proofs; give --proof too, or leave --key out"};
  const auto log = log_to_read(args.settings.ledger());
  const auto snapshot = log.read();
  policy.own_key = own_key_of(args, snapshot);
  return candidate.judge(approvals::LogEvidenceSource{snapshot}, policy);
}

approvals::GateDecisions judge_by_proofs(const CliArguments& args, const Candidate& candidate,
                                         approvals::PolicyFile policy) {
  auto key = policy.policy.ledger_key;
  if (const auto named = args.find("--key")) {
    const auto other = verifier_key_in(*named);
    if (key && key->text() != other.text())
      throw std::invalid_argument{
          "--key is not the policy's ledger_key; leave --key out to use the policy's key"};
    key = other;
  }
  if (!key)
    throw std::invalid_argument{
        "--proof needs the ledger's public key, which `meshledger key` prints; give it as --key, "
        "or as ledger_key in the policy"};
  policy.own_key = key->key;
  approvals::ProofEvidenceSource evidence_source;
  for (const auto& file : args.all("--proof"))
    evidence_source.add(value_or_throw(read_proof(file, *key)));
  return candidate.judge(evidence_source, policy);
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
      print(printable_lines(
          fmt::format("The target is {}; use --base to choose another.", candidate.base)));
    if (is_approved && candidate.commits.descends_from(candidate.base_id, candidate.tip_id))
      print(
          "The target has this commit already, so earlier commits were not judged; `meshledger "
          "audit` judges them.\n");
    if (is_approved && args.has("--proof") && policy.policy.needs_council())
      print("A proof cannot rule out a later council that rejected the same change.\n");
    if (is_approved && args.has("--proof") && !policy.policy.tests.empty())
      print("A proof cannot rule out a later run in which the same tests failed.\n");
  }
  return is_approved ? exit_status::success : exit_status::negative;
}

}  // namespace

Subcommand subcommands::gate() {
  using enum Parameter::Takes;
  return {
      .name = "gate",
      .summary = "Check that a commit has the approvals, tests and reviews that a policy asks for",
      .details = "Exits 1 if a commit is not approved, and 2 if the gate cannot judge.",
      .parameters =
          {{.name = "--commit",
            .placeholder = "REV",
            .help = "The commit to check",
            .takes = exactly_one},
           {.name = "--base",
            .placeholder = "REV",
            .help = "The branch to merge into, by default the main branch. Every commit that this "
                    "branch lacks is judged"},
           policy_parameter(),
           {.name = "--proof",
            .placeholder = "FILE",
            .help = "Read the evidence from these files of `meshledger prove`, instead of from a "
                    "ledger",
            .takes = several},
           {.name = "--key",
            .placeholder = "KEY",
            .help =
                "The ledger's public key, to check proofs with if the policy has no ledger_key"},
           repository_parameter(),
           json_flag()},
      .run = run_gate};
}

}  // namespace meshledger::cli
