#include "approvals/attestations/envelope.hpp"
#include "approvals/attestations/statements.hpp"
#include "approvals/checkpoints/checkpoint_journal.hpp"
#include "approvals/gate/audit.hpp"
#include "approvals/proofs/evidence_views.hpp"
#include "cli/approvals/evidence.hpp"
#include "cli/approvals/remote/remote_ledger.hpp"
#include "cli/current_log.hpp"
#include "cli/output/console.hpp"
#include "cli/output/output.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"
#include "settings/ledger_key.hpp"

namespace meshledger::cli {
namespace {

std::optional<SecretKey> given_signing_key(const CliArguments& args) {
  const auto file = args.find("--signing-key");
  if (!file) return std::nullopt;
  const auto pem = read_whole_file(*file, limits::note_bytes);
  if (auto key = SecretKey::from_pem(without_byte_order_mark(pem), "")) return key;
  throw std::invalid_argument{fmt::format(
      "{} is not an Ed25519 private key in PEM without a passphrase; `openssl genpkey -algorithm "
      "ed25519` makes one",
      *file)};
}

/// The commit to attest, and the target whose policy judges it.
class Attester {
 public:
  explicit Attester(const CliArguments& args)
      : commits_{commits_in(args)},
        commit_{commits_.refs().resolve(args.find("COMMIT").value_or("HEAD"))},
        target_{target_in(args, commits_)},
        policy_{policy_in(args, commits_, target_)} {}

  struct Bundle {
    std::vector<std::string> envelopes;
    approvals::GateDecisions decisions;
  };

  const std::optional<approvals::VerifierKey>& pinned_key() const {
    return policy_.policy.ledger_key;
  }

  /// `own_key` is the ledger's, whose test runs count.
  Bundle attest(const approvals::EvidenceSource& evidence, const std::optional<PublicKey>& own_key,
                const SecretKey& signing_key) const {
    auto policy = policy_;
    policy.own_key = own_key;
    auto decisions = approvals::audit_commit(commit_, target_, commits_, evidence, policy);
    if (decisions.front().is_before_policy) {
      throw CommandRefused{
          fmt::format("{} had no policy yet when {} arrived, so there is nothing to attest",
                      target_, approvals::short_commit(commit_))};
    }
    std::vector<std::string> envelopes;
    for (const auto& statement : approvals::statements_of(decisions, target_, commits_, evidence))
      envelopes.push_back(approvals::envelope_of(statement, signing_key));
    return {.envelopes = std::move(envelopes), .decisions = std::move(decisions)};
  }

 private:
  git::Commits commits_;
  git::CommitId commit_;
  std::string target_;
  approvals::PolicyFile policy_;
};

Attester::Bundle bundle_for(const CliArguments& args) {
  auto key = given_signing_key(args);
  const Attester attester{args};
  if (const auto remote = RemoteLedger::with_key(args, attester.pinned_key())) {
    if (!key)
      throw std::invalid_argument{
          "the ledger and its key are on another machine, so give --signing-key; `openssl genpkey "
          "-algorithm ed25519` makes such a key"};
    return attester.attest(remote->evidence(), remote->key().key, *key);
  }
  const auto log = log_to_read(args.settings.ledger());
  if (const auto file = args.find("--output")) require_outside(log.folder(), *file);
  if (!key)
    key = settings::ledger_key(args.settings.keys(), log.folder(), approvals::ledger_id_of(log));
  const auto snapshot = log.read();
  return attester.attest(approvals::LogEvidenceSource{snapshot}, own_key_of(args, snapshot), *key);
}

int run_attest(const CliArguments& args) {
  const auto [envelopes, decisions] = bundle_for(args);
  Output output{args.find("--output")};
  for (const auto& envelope : envelopes) output.sink()(envelope);
  output.finish();
  if (!envelopes.empty()) output.confirm(counted(envelopes.size(), "attestation"));
  for (const auto& decision : decisions) {
    const auto& lack = decision.rejection;
    if (!lack) continue;
    throw CommandRefused{fmt::format(
        "{}, because commit {} is not approved: {}. {}",
        envelopes.empty() ? "nothing is attested" : "only the tests are attested",
        approvals::short_commit(decision.commits.front().id), lack->reason, lack->remedy)};
  }
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::attest() {
  return {
      .name = "attest",
      .summary = "Sign in-toto statements of a commit's approvals and tests",
      .details =
          "Writes one DSSE envelope on each line. `meshledger key --pem` prints the key that "
          "checks "
          "them.\nExits 1, and writes no statement of approval, if the commit lacks what the "
          "policy "
          "asks for.",
      .examples = {"meshledger attest v1.2.0 -o app.intoto.jsonl"},
      .parameters =
          {{.name = "COMMIT",
            .help = "The commit, branch or tag. By default HEAD",
            .offers = {NameKind::branch}},
           {.name = "--base",
            .placeholder = "REV",
            .help = "The branch whose policy judges the commit. By default the main branch",
            .offers = {NameKind::branch}},
           {.name = "--signing-key",
            .placeholder = "FILE",
            .help =
                "Sign with this Ed25519 key in PEM, as in CI. By default with the ledger's key"},
           repository_parameter(),
           output_parameter("Write to this file instead of standard output")},
      .run = run_attest};
}

}  // namespace meshledger::cli
