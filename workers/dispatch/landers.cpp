#include "workers/dispatch/landers.hpp"

#include <set>
#include <system_error>

#include <fcntl.h>

#include "mesh/councils/pins.hpp"
#include "platform/os/process.hpp"
#include "workers/dispatch/host.hpp"

namespace meshledger::workers {
namespace {

Path landing_environments_in(const Path& ledger) { return ledger / "landings"; }

Path queue_lock_of(const Path& ledger, const LandingQueued& terms) {
  return queue_locks_in(ledger) / sha256({terms.target, ":", terms.repository.str()}).hex();
}

std::vector<mesh::Landing> landings_here(const eventlog::Log& log) {
  auto landings = mesh::live_landings(mesh::Present{log.read()});
  std::erase_if(landings,
                [&](const mesh::Landing& landing) { return !is_here(log, landing.terms.host); });
  return landings;
}

void start_lander(const Path& ledger, const Path& program, const LandingQueued& terms) {
  create_private_folder(queue_locks_in(ledger));
  const auto lock =
      FileLock::try_to_take(Descriptor::open(queue_lock_of(ledger, terms), O_RDONLY | O_CREAT));
  if (!lock) return;
  const auto nowhere = Descriptor::open("/dev/null", O_RDWR);
  start_detached({.program = program,
                  .arguments = {"lander", "--ledger", ledger.string(), terms.landing.str()},
                  .environment = Environment::of_this_process().only({"HOME", "TMPDIR"}),
                  .descriptors = {nowhere.number(), nowhere.number(), nowhere.number(),
                                  lock->descriptor().number()}});
}

void start_ballot_fetcher(const Path& ledger, const Path& program) {
  if (!take_ballot_fetchers_lock(ledger)) return;
  const auto nowhere = Descriptor::open("/dev/null", O_RDWR);
  start_detached({.program = program,
                  .arguments = {"ballot-fetcher", "--ledger", ledger.string()},
                  .environment = Environment::of_this_process().only({"HOME", "TMPDIR"}),
                  .descriptors = {nowhere.number(), nowhere.number(), nowhere.number()}});
}

/// A landing that the log lacks is from a call that failed to commit, or that is about to.
void forget_ended_landings(const eventlog::Log& log) {
  const auto long_ago = std::filesystem::file_time_type::clock::now() - std::chrono::hours{1};
  std::error_code absent;
  for (const auto& file :
       std::filesystem::directory_iterator{landing_environments_in(log.folder()), absent}) {
    const auto landing =
        mesh::Landing::load(mesh::History{log.read()}, LandingId{file.path().filename().string()});
    if (landing ? mesh::has_ended(landing->stage()) : file.last_write_time(absent) < long_ago)
      std::filesystem::remove(file, absent);
  }
}

}  // namespace

Path environment_file_of(const Path& ledger, const LandingId& landing) {
  return landing_environments_in(ledger) / Path{landing.str()}.filename();
}

Environment environment_of(const Path& ledger, const LandingId& landing) {
  return Environment::from_block(read_file(environment_file_of(ledger, landing), SIZE_MAX));
}

std::vector<mesh::Landing> landings_awaiting_pushed_ballots(const eventlog::Log& log) {
  auto landings = landings_here(log);
  std::erase_if(landings, [&](const mesh::Landing& landing) {
    const auto& council = landing.state.council;
    if (!landing.terms.reaches_remote() || landing.stage() != LandingStage::awaiting_approval ||
        !council || log.now() - landing.state.time > longest_ballot_wait)
      return true;
    const auto terms = mesh::History{log.read()}.known(mesh::keys::council(*council));
    return !mesh::has_ssh_key(mesh::pins_of(terms));
  });
  return landings;
}

std::optional<FileLock> take_ballot_fetchers_lock(const Path& ledger) {
  return FileLock::try_to_take(
      Descriptor::open(landing_environments_in(ledger), O_RDONLY | O_DIRECTORY));
}

void start_landers(const eventlog::Log& log, const Path& program, const Warn& warn) {
  std::set<Path> queues;
  for (const auto& landing : landings_here(log)) {
    if (!landing.is_due() || !queues.insert(queue_lock_of(log.folder(), landing.terms)).second)
      continue;
    try {
      start_lander(log.folder(), program, landing.terms);
    } catch (const std::system_error& failure) {
      warn(fmt::format("cannot start the process that lands changes on {}: {}",
                       landing.terms.target, failure.what()));
    }
  }
  try {
    if (!landings_awaiting_pushed_ballots(log).empty()) start_ballot_fetcher(log.folder(), program);
  } catch (const std::system_error& failure) {
    warn(fmt::format("cannot start the process that fetches ballots, so run `meshledger sync`: {}",
                     failure.what()));
  }
  forget_ended_landings(log);
}

bool has_live_landings(const eventlog::Log& log) { return !landings_here(log).empty(); }

}  // namespace meshledger::workers
