#include "cli/approvals/evidence.hpp"
#include "cli/console.hpp"
#include "cli/current_log.hpp"
#include "runtime/gate/views.hpp"

namespace meshledger::cli {
namespace {

runtime::Rulings judge(const Given& given, const inspect::Archive& archive,
                       const runtime::PolicyFile& policy) {
  const auto commits = commits_in(given);
  const runtime::Gate gate{commits, archive, policy};
  const auto commit = commits.resolve(given.find("--commit").value_or(""));
  if (const auto base = given.find("--base"))
    return gate.judge_range(commit, commits.resolve(*base));
  return {gate.judge(commit)};
}

runtime::Rulings judge_by_ledger(const Given& given, const runtime::PolicyFile& policy) {
  if (given.has("--key")) throw std::invalid_argument{"--key goes with --proof"};
  const auto log = log_to_read(given.settings.ledger());
  const auto snapshot = log.read();
  return judge(given, inspect::LogArchive{snapshot}, policy);
}

runtime::Rulings judge_by_proofs(const Given& given, const runtime::PolicyFile& policy) {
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
  inspect::ProofArchive archive;
  for (const auto& file : given.all("--proof"))
    archive.add(granted(read_proof(file, *key)).dossier);
  return judge(given, archive, policy);
}

int run(const Given& given) {
  const auto policy = policy_in(given);
  const auto rulings =
      given.has("--proof") ? judge_by_proofs(given, policy) : judge_by_ledger(given, policy);
  const bool is_approved = are_approved(rulings);
  if (given.has("--json")) {
    print_json(runtime::json_of(rulings));
  } else {
    print(explanation_of(rulings));
    if (is_approved && !given.has("--base"))
      print("Earlier commits were not judged; --base judges all since a branch.\n");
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
            .help = "The target branch. Every commit that it lacks is then judged"},
           policy_parameter(),
           {.name = "--proof",
            .help = "Judge by these files from `meshledger prove`, with no ledger",
            .takes = several},
           {.name = "--key", .help = "The ledger's key for them, if the policy has no ledger_key"},
           repository_parameter(),
           json_flag()},
      .run = run};
}

}  // namespace meshledger::cli
