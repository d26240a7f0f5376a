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

  Candidate(const Given& given, const approvals::PolicyFile& policy)
      : commits{commits_in(given)},
        tip_id{commits.refs().resolve(given.find("--commit").value_or(""))} {
    if (auto named = given.find("--base")) {
      base = *std::move(named);
    } else if (auto main = commits.refs().main_branch()) {
      base = std::move(main->ref);
    } else {
      throw std::invalid_argument{
          "cannot tell which is the repository's main branch; name the target with --base"};
    }
    base_id = commits.refs().resolve(base);
    if (!given.has("--base") && base.starts_with("refs/heads/")) go_back_to(policy);
  }

  /// Anyone can commit to a local main branch, so that it has the commit vouches for nothing.
  void go_back_to(const approvals::PolicyFile& policy) {
    if (!commits.descends_from(base_id, tip_id)) return;
    for (const auto& path : policy.possible_paths()) {
      const auto start = commits.first_with(path, tip_id);
      if (start && commits.descends_from(base_id, *start)) base = base_id = *start;
    }
  }

  approvals::Rulings judge(const approvals::Archive& archive,
                           const approvals::PolicyFile& policy) const {
    return approvals::Gate{commits, archive, policy}.judge_range(tip_id, base_id);
  }
};

approvals::Rulings judge_by_ledger(const Given& given, const Candidate& candidate,
                                   const approvals::PolicyFile& policy) {
  if (given.has("--key")) throw std::invalid_argument{"--key goes with --proof"};
  const auto log = log_to_read(given.settings.ledger());
  const auto snapshot = log.read();
  return candidate.judge(approvals::LogArchive{snapshot}, policy);
}

approvals::Rulings judge_by_proofs(const Given& given, const Candidate& candidate,
                                   const approvals::PolicyFile& policy) {
  auto key = policy.policy.ledger_key;
  if (const auto named = given.find("--key")) {
    const auto other = verifier_key_in(*named);
    if (key && key->text() != other.text())
      throw std::invalid_argument{"--key is not the policy's ledger_key"};
    key = other;
  }
  if (!key)
    throw std::invalid_argument{
        "--proof needs what `meshledger key` prints, as --key or as ledger_key in the policy"};
  approvals::ProofArchive archive;
  for (const auto& file : given.all("--proof"))
    archive.add(granted(read_proof(file, *key)).dossier);
  return candidate.judge(archive, policy);
}

int run_gate(const Given& given) {
  const auto policy = policy_in(given);
  const Candidate candidate{given, policy};
  const auto rulings = given.has("--proof") ? judge_by_proofs(given, candidate, policy)
                                            : judge_by_ledger(given, candidate, policy);
  const bool is_approved = are_approved(rulings);
  if (given.has("--json")) {
    print_json(object_of({{"base", candidate.base}}, approvals::json_of(rulings)));
  } else {
    print(explanation_of(rulings));
    if (!given.has("--base"))
      print(printable_lines(fmt::format("The base is {}; --base names another.", candidate.base)));
    if (is_approved && candidate.commits.descends_from(candidate.base_id, candidate.tip_id))
      print(
          "The base has this commit already, so earlier ones were not judged; `meshledger audit` "
          "does that.\n");
    if (is_approved && given.has("--proof")) print("A proof cannot rule out a later council.\n");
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
