#include "cli/approvals/remote/remote_ledger.hpp"

#include "approvals/checkpoints/checkpoint_journal.hpp"
#include "cli/approvals/evidence.hpp"
#include "cli/output/console.hpp"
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

/// What was fetched earlier is checked like anything else, and CI may have fetched it by itself.
void fetch_or_warn(const std::function<void()>& fetch) {
  try {
    fetch();
  } catch (const git::GitError& failure) {
    warn("going by what this clone fetched earlier, because " +
         workers::without_credentials(failure.what()));
  }
}

std::unique_ptr<RemoteLedger> open_fetched(const CliArguments& args, const Upstream& upstream,
                                           const std::optional<LedgerId>& own,
                                           const std::optional<VerifierKey>& key) {
  if (speaks_for(own, key)) return nullptr;
  const auto store = ref_store_in(args);
  if (key) {
    if (own && store.list(LedgerRefs::fetched(key->ledger()).folder()).empty()) return nullptr;
    return std::make_unique<RemoteLedger>(args, upstream, *key);
  }
  if (store.list(std::string{LedgerRefs::fetched_root}).empty()) return nullptr;
  upstream.reject_unpinned();
}

}  // namespace

RemoteLedger::RemoteLedger(const CliArguments& args, Upstream upstream, VerifierKey key)
    : upstream_{std::move(upstream)},
      key_{std::move(key)},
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
  const auto own = own_ledger_of(args);
  if (speaks_for(own, key) || !has_remote(args)) return nullptr;
  const Upstream upstream{args};
  // The target stays where it is, since the command has taken its policy from there.
  fetch_or_warn([&] { upstream.open_exchange().fetch(); });
  return open_fetched(args, upstream, own, key);
}

std::unique_ptr<RemoteLedger> RemoteLedger::of_target(const CliArguments& args) {
  if (!has_remote(args)) return nullptr;
  const auto own = own_ledger_of(args);
  auto target = pushed_target_in(args);
  // The remote may have mended the mistake, in a policy that pins another ledger.
  if (!target.fault && speaks_for(own, target.ledger_key())) return nullptr;
  Upstream upstream{args, std::move(target)};
  fetch_or_warn([&] { upstream.fetch(upstream.open_exchange()); });
  report_policy_fault(upstream.target(), own);
  return open_fetched(args, upstream, own, upstream.target().ledger_key());
}

bool speaks_for(const std::optional<LedgerId>& own, const std::optional<VerifierKey>& key) {
  return own && (!key || key->ledger() == *own);
}

void report_policy_fault(const landing::PushedTarget& target, const std::optional<LedgerId>& own) {
  if (!target.fault) return;
  if (!own) throw std::invalid_argument{*target.fault};
  warn(*target.fault);
}

std::optional<LedgerId> own_ledger_of(const CliArguments& args) {
  const auto& folder = args.settings.named_ledger;
  if (!folder || !eventlog::Log::exists_in(*folder)) return std::nullopt;
  return approvals::ledger_id_of({*folder, eventlog::Access::read, mesh::indexer()});
}

}  // namespace meshledger::cli
