#include "mcp/executor/tool.hpp"

#include <set>

#include "platform/git/repository.hpp"
#include "workers/dispatch/landers.hpp"
#include "workers/dispatch/run_folder.hpp"

namespace meshledger::mcp {
namespace {

Services services_like(const Services& model, workers::WorkingDirectory& directory,
                       Keyring& keyring, StreamLocator stream_url) {
  return {.log = model.log,
          .store = model.store,
          .tool_filter = model.tool_filter,
          .worker_settings = model.worker_settings,
          .dispatcher = model.dispatcher,
          .working_directory = directory,
          .keyring = keyring,
          .warn = model.warn,
          .stream_url = std::move(stream_url),
          .started_at = model.started_at,
          .started_as = model.started_as,
          .mail_signer = model.mail_signer};
}

}  // namespace

Services Services::with(Keyring& its_keyring, StreamLocator its_stream_url) const {
  return services_like(*this, working_directory, its_keyring, std::move(its_stream_url));
}

Services Services::within(workers::WorkingDirectory& its_directory) const {
  return services_like(*this, its_directory, keyring, stream_url);
}

mesh::AddressBook Services::address_book(const mesh::Present& present,
                                         const mesh::Caller& caller) const {
  return {present, caller, [this] { return repository(); }};
}

std::optional<Repository> Call::repository() const {
  return scope.reader ? scope.repositories.front() : services.repository();
}

Outcome<std::optional<Repository>> Call::checkout(const mesh::History& history) const {
  auto here = services.repository();
  if (!scope.reader || scope.covers(here)) return here;
  // A worker may have been sent into another repository than its fleet's.
  const auto attempt = history.last(mesh::keys::tries(caller.actor.id));
  if (attempt && git::git_folder_of(attempt->directory) == git::git_folder_of(services.directory))
    return here;
  return refuse(Refusal::not_allowed,
                "{} is outside your token's repository; join a fleet there, without the token",
                services.directory.string());
}

Decision Call::dispatching(Decision decision) {
  if (!decision) return decision;
  const auto& ledger = services.log.folder();
  std::set<Path> files;
  for (const auto& body : *decision) {
    if (const auto* queued = std::get_if<AttemptQueued>(&body)) {
      const workers::AttemptFolder folder{ledger, queued->attempt};
      folder.provide(services.worker_settings.environment);
      staged_paths.push_back(folder.path);
    }
    if (const auto* landing = std::get_if<LandingQueued>(&body)) {
      staged_paths.push_back(workers::environment_file_of(ledger, landing->landing));
      files.insert(staged_paths.back());
    }
    if (const auto* task = std::get_if<TaskAdded>(&body);
        task != nullptr && workers::needs_environment(*task) && task->auto_start)
      files.insert(workers::environment_file_of(ledger, *task));
  }
  for (const auto& file : files)
    workers::keep_environment(file, services.worker_settings.environment);
  needs_dispatcher = true;
  return decision;
}

}  // namespace meshledger::mcp
