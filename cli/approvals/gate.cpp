#include "approvals/gate/audit.hpp"
#include "approvals/gate/views.hpp"
#include "cli/approvals/evidence.hpp"
#include "cli/approvals/remote/remote_ledger.hpp"
#include "cli/current_log.hpp"
#include "cli/daily/changes/change_text.hpp"
#include "cli/output/console.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/git/checkout.hpp"

namespace meshledger::cli {
namespace {

std::optional<approvals::VerifierKey> ledger_key_in(const CliArguments& args,
                                                    const approvals::ApprovalPolicy& policy) {
  const auto named = args.find("--key");
  if (!named) return policy.ledger_key;
  auto key = verifier_key_in(*named);
  if (policy.ledger_key && policy.ledger_key->text() != key.text())
    throw std::invalid_argument{
        "--key is not the policy's ledger_key; leave --key out to use the policy's key"};
  return key;
}

/// The commits to judge, and the policy to judge them by.
struct Candidate {
  git::Commits commits;
  /// The value of --base, or the main branch's full name, or the commit that added the policy.
  std::string base;
  git::CommitId base_id;
  approvals::PolicyFile policy;
  std::optional<approvals::VerifierKey> key;
  /// Null if the ledger is here, or proofs are given. It fetches proposed commits, so it comes
  /// first.
  std::unique_ptr<RemoteLedger> remote;
  git::CommitId tip_id;
  /// The commits are the target's own history, in which the policy may have changed.
  bool follows_policy = false;

  explicit Candidate(const CliArguments& args)
      : commits{commits_in(args)},
        base{target_in(args, commits)},
        base_id{commits.refs().resolve(base)},
        policy{policy_in(args, commits, base)},
        key{ledger_key_in(args, policy.policy)},
        remote{args.has("--proof") ? nullptr : RemoteLedger::with_key(args, key)},
        tip_id{commits.refs().resolve(args.find("--commit").value_or("HEAD"))} {
    if (!args.has("--base") && base.starts_with("refs/heads/")) go_back_to_policy(args);
  }

  /// Anyone can commit to a local main branch, so being on that branch proves nothing. If the
  /// commit is there already, the target moves back to the commit that added the policy.
  void go_back_to_policy(const CliArguments& args) {
    if (!commits.descends_from(base_id, tip_id)) return;
    for (const auto& path : policy.possible_paths()) {
      const auto start = commits.first_with(path, tip_id);
      if (start && commits.descends_from(base_id, *start)) base = base_id = *start;
    }
    follows_policy = !args.has("--policy") && !commits.descends_from(base_id, tip_id);
  }

  approvals::GateDecisions judge(const approvals::EvidenceSource& evidence_source,
                                 const std::optional<PublicKey>& own_key) const {
    auto trusting = policy;
    trusting.own_key = own_key;
    if (follows_policy)
      return approvals::judge_since_policy(tip_id, commits, evidence_source, trusting);
    return approvals::Gate{commits, evidence_source, trusting}.judge_range(tip_id, base_id);
  }
};

approvals::GateDecisions judge_by_ledger(const CliArguments& args, const Candidate& candidate) {
  if (args.has("--key"))
    throw std::invalid_argument{"--key only checks proofs; give --proof too, or leave --key out"};
  const auto log = log_to_read(args.settings.ledger());
  const auto snapshot = log.read();
  return candidate.judge(approvals::LogEvidenceSource{snapshot}, own_key_of(args, snapshot));
}

approvals::GateDecisions judge_by_proofs(const CliArguments& args, const Candidate& candidate) {
  const auto& key = candidate.key;
  if (!key)
    throw std::invalid_argument{
        "--proof needs the ledger's public key, which `meshledger key` prints; give it as --key, "
        "or as ledger_key in the policy"};
  approvals::ProofEvidenceSource evidence_source;
  for (const auto& file : args.all("--proof"))
    evidence_source.add(value_or_throw(read_proof(file, *key)));
  return candidate.judge(evidence_source, key->key);
}

approvals::GateDecisions judge_candidate(const CliArguments& args, const Candidate& candidate) {
  if (const auto& remote = candidate.remote)
    return candidate.judge(remote->evidence(), remote->key().key);
  return args.has("--proof") ? judge_by_proofs(args, candidate) : judge_by_ledger(args, candidate);
}

/// Says so if the refusal may be only for want of a sync.
std::string unsynced_ballots_of(const RemoteLedger& remote) {
  std::string text;
  for (const auto& evidence : remote.evidence().proposals()) {
    if (!evidence.council || evidence.council->resolution != CouncilStatus::ratified) continue;
    text += printable_lines(fmt::format(
        "The ballots that council {} needs have been pushed, and count once `meshledger sync` has "
        "run on the ledger's machine.",
        short_form(evidence.council->terms.council.str())));
  }
  return text;
}

/// What the verdict rests on, and what it cannot rule out.
std::string caveats_of(const CliArguments& args, const Candidate& candidate, bool is_approved) {
  std::string text;
  if (!args.has("--base"))
    text += printable_lines(
        fmt::format("The target is {}; use --base to choose another.", candidate.base));
  if (!is_approved) return candidate.remote ? text + unsynced_ballots_of(*candidate.remote) : text;
  if (candidate.commits.descends_from(candidate.base_id, candidate.tip_id))
    text +=
        "The target has this commit already, so earlier commits were not judged; `meshledger "
        "audit` judges them.\n";
  const auto& policy = candidate.policy.policy;
  const bool is_by_proofs = args.has("--proof") || candidate.remote;
  if (is_by_proofs && policy.may_need_council())
    text += "A proof cannot rule out a later council that rejected the same change.\n";
  if (is_by_proofs && !policy.tests.empty())
    text += "A proof cannot rule out a later run in which the same tests failed.\n";
  return text;
}

std::string with_coloured_verdicts(const Style& style, const std::string& text) {
  std::string coloured;
  for (const auto& line : git::lines_in(text)) {
    const auto word = line.substr(0, line.find(' '));
    const auto tone = word == "APPROVED" ? Tone::good : Tone::bad;
    coloured +=
        word.ends_with("APPROVED") ? style.paint({word, tone}) + line.substr(word.size()) : line;
    coloured += '\n';
  }
  return coloured;
}

int run_gate(const CliArguments& args) {
  const Candidate candidate{args};
  const auto decisions = judge_candidate(args, candidate);
  const bool is_approved = are_approved(decisions);
  if (args.has("--json")) {
    print_json(object_of({{"base", candidate.base}}, approvals::json_of(decisions)));
  } else {
    const Style style{args.settings.environment, system_time()};
    const auto text = explanation_of(decisions) + caveats_of(args, candidate, is_approved);
    print(with_coloured_verdicts(style, fitted(style, text)));
  }
  return is_approved ? exit_status::success : exit_status::negative;
}

}  // namespace

Subcommand subcommands::gate() {
  using enum Parameter::Takes;
  return {
      .name = "gate",
      .summary = "Check that a commit has all that the policy asks for",
      .details =
          "On a machine without the ledger, it fetches the proofs that `meshledger sync` has "
          "published. Exits 1 if a commit is not approved, and 2 if the gate cannot judge.",
      .examples = {"meshledger gate", "meshledger gate --commit fix/retry --base release"},
      .parameters =
          {{.name = "--commit",
            .placeholder = "REV",
            .help = "The commit to check. By default HEAD",
            .offers = {NameKind::branch}},
           {.name = "--base",
            .placeholder = "REV",
            .help = "The branch to merge into, by default the main branch. Every commit that this "
                    "branch lacks is judged",
            .offers = {NameKind::branch}},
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
