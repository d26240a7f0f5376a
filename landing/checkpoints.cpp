#include "landing/checkpoints.hpp"

#include "approvals/checkpoints/checkpoint_ref.hpp"
#include "approvals/sync/refs.hpp"
#include "settings/keys_folder.hpp"
#include "workers/repositories/repository_names.hpp"

namespace meshledger::landing {
namespace {

std::optional<Path> checkout_on_this_machine(const eventlog::Log& log,
                                             const std::optional<Repository>& repository) {
  if (!repository) return std::nullopt;
  auto folder = workers::folder_of(log, *repository);
  if (!is_directory(folder) || workers::repository_of(log, folder) != repository)
    return std::nullopt;
  return folder;
}

std::vector<Path> checkouts_to_search(const eventlog::Log& log,
                                      const std::optional<Path>& directory) {
  auto checkouts = workers::known_folders(log);
  if (directory) checkouts.push_back(absolute(*directory));
  return checkouts;
}

}  // namespace

void sign_checkpoint(const eventlog::Log& log, const Environment& environment,
                     const std::optional<Repository>& repository, const Warn& warn) try {
  approvals::CheckpointSigner signer{settings::keys_folder(environment), log};
  if (const auto checkout = checkout_on_this_machine(log, repository);
      checkout && environment.locate("git")) {
    approvals::keep_checkpoint(signer, git::RefStore{*checkout, git::offline(environment)});
  } else {
    signer.sign();
  }
} catch (const std::exception& failure) {
  warn(fmt::format("it is recorded, but no checkpoint of it was kept: {}", failure.what()));
}

approvals::KnownCheckpoints known_checkpoints(const eventlog::Log& log,
                                              const Environment& environment,
                                              const std::optional<Path>& directory) {
  return approvals::KnownCheckpoints::of(log, environment, checkouts_to_search(log, directory));
}

std::optional<approvals::RestoreNotice> accept_restore(approvals::CheckpointSigner& signer,
                                                       const eventlog::Log& log,
                                                       const Environment& environment,
                                                       const Path& directory) {
  const auto known = known_checkpoints(log, environment, directory);
  for (const auto& place : known.places) signer.recall(place.heads);
  const auto notice = signer.accept_restore();

  const auto ref = approvals::LedgerRefs::shared(signer.verifier_key().ledger()).checkpoints();
  for (const auto& place : known.places) {
    if (!place.is_repository) continue;
    const git::RefStore store{place.path, git::offline(environment)};
    if (store.tip_of(ref)) approvals::keep_checkpoint(signer, store);
  }
  return notice;
}

}  // namespace meshledger::landing
