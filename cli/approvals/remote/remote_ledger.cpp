#include "cli/approvals/remote/remote_ledger.hpp"

#include "approvals/checkpoints/checkpoint_journal.hpp"
#include "approvals/sync/exchange.hpp"
#include "cli/approvals/evidence.hpp"
#include "cli/output/console.hpp"
#include "landing/remote/pinned_key.hpp"
#include "mesh/core/keys.hpp"
#include "platform/git/repository.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::cli {
namespace {

using approvals::LedgerRefs;
using approvals::VerifierKey;

git::RefStore ref_store_in(const CliArguments& args) {
  return {repository_in(args), args.settings.environment};
}

bool has_remote(const CliArguments& args) {
  return args.settings.environment.locate("git") &&
         git::git_folder_of(absolute(repository_in(args))) &&
         !ref_store_in(args).git()({"remote"}).empty();
}

bool is_own(const std::optional<LedgerId>& own, const std::optional<VerifierKey>& key) {
  return own && (!key || key->ledger() == *own);
}

/// What was fetched earlier is checked like anything else, and CI may have fetched it by itself.
void fetch_or_warn(const CliArguments& args, const std::optional<std::string>& branch) {
  try {
    approvals::Exchange{repository_in(args), args.settings.environment, remote_in(args)}.fetch(
        branch);
  } catch (const git::GitError& failure) {
    warn("going by what this clone fetched earlier, because " +
         workers::without_credentials(failure.what()));
  }
}

std::unique_ptr<RemoteLedger> open_fetched(const CliArguments& args,
                                           const std::optional<VerifierKey>& key) {
  const auto own = own_ledger_of(args);
  if (is_own(own, key)) return nullptr;
  const auto store = ref_store_in(args);
  if (key) {
    if (own && store.list(LedgerRefs::fetched(key->ledger()).folder()).empty()) return nullptr;
    return std::make_unique<RemoteLedger>(args, *key);
  }
  if (store.list(std::string{LedgerRefs::fetched_root}).empty()) return nullptr;
  reject_unpinned(args);
}

}  // namespace

RemoteLedger::RemoteLedger(const CliArguments& args, VerifierKey key)
    : key_{std::move(key)},
      store_{ref_store_in(args)},
      witness_{store_, key_},
      evidence_{store_, witness_, key_, system_time(), warn} {
  const auto tip = store_.tip_of(LedgerRefs::fetched(key_.ledger()).checkpoints());
  if (const auto alarm = witness_.observe(tip, warn)) throw CommandRefused{alarm->message};
  if (!witness_.latest())
    warn(
        "the ledger that the policy pins has published nothing here yet; run `meshledger sync` on "
        "its machine");
}

std::unique_ptr<RemoteLedger> RemoteLedger::with_key(const CliArguments& args,
                                                     const std::optional<VerifierKey>& key) {
  if (is_own(own_ledger_of(args), key) || !has_remote(args)) return nullptr;
  fetch_or_warn(args, std::nullopt);
  return open_fetched(args, key);
}

std::unique_ptr<RemoteLedger> RemoteLedger::of_target(const CliArguments& args) {
  if (!has_remote(args) || is_own(own_ledger_of(args), pinned_key_of(args))) return nullptr;
  fetch_or_warn(args, target_branch_of(args));
  return open_fetched(args, pinned_key_of(args));
}

std::optional<LedgerId> own_ledger_of(const CliArguments& args) {
  const auto& folder = args.settings.named_ledger;
  if (!folder || !eventlog::Log::exists_in(*folder)) return std::nullopt;
  return approvals::ledger_id_of({*folder, eventlog::Access::read, mesh::indexer()});
}

std::optional<VerifierKey> pinned_key_of(const CliArguments& args) {
  return landing::pinned_key_of(repository_in(args), args.settings.environment, warn);
}

void reject_unpinned(const CliArguments& args) {
  if (!target_branch_of(args)) {
    throw std::invalid_argument{
        "this machine has no ledger, and this clone no main branch whose policy could name one; "
        "fetch that branch"};
  }
  throw std::invalid_argument{
      "this machine has no ledger, and the policy has no ledger_key to check another's evidence "
      "with; on the ledger's machine, add the output of `meshledger key` to the policy"};
}

std::optional<std::string> target_branch_of(const CliArguments& args) {
  const auto target = landing::pushed_target_of(repository_in(args), args.settings.environment);
  return target ? std::optional{target->name()} : std::nullopt;
}

git::Remote remote_in(const CliArguments& args) {
  const auto& environment = args.settings.environment;
  if (const auto name = args.find("REMOTE")) return {repository_in(args), environment, *name};
  return git::Remote::upstream_of(repository_in(args), environment,
                                  target_branch_of(args).value_or("main"));
}

}  // namespace meshledger::cli
