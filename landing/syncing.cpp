#include "landing/syncing.hpp"

#include <map>
#include <thread>

#include "approvals/sync/ledger_sync.hpp"
#include "landing/pinned_key.hpp"
#include "mesh/core/requests.hpp"
#include "schema/errors.hpp"
#include "schema/limits.hpp"
#include "settings/keys_folder.hpp"
#include "workers/dispatch/landers.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::landing {
namespace {

/// The longer a vote has taken, the less a few more seconds matter.
Duration pause_after(Duration waited) {
  return std::clamp<Duration>(waited / 10, std::chrono::seconds{1}, std::chrono::minutes{1});
}

approvals::Exchange exchange_for(const eventlog::Log& log, const LandingQueued& terms,
                                 const Environment& environment) {
  require_publisher(log, terms.directory, environment);
  return {terms.directory, environment,
          git::Remote::for_branch(terms.directory, environment, terms.target)};
}

std::optional<Refusal> cast_if_awaited(eventlog::Log& log, const mesh::CastVote& vote,
                                       const Signer& key) {
  std::optional<Refusal> refusal = refuse(Refusal::not_allowed, "no landing waits for it");
  log.transact([&](eventlog::Batch& batch) {
    if (!mesh::landing_awaiting(mesh::History{batch}, vote.council)) return;
    const auto voter = mesh::identify(mesh::History{batch}, key);
    const auto accepted =
        voter ? mesh::execute(batch, *voter, mesh::rule_for(mesh::CastReviewedVote{vote}))
              : voter.refusal();
    refusal = accepted ? std::nullopt : std::optional{accepted.refusal()};
  });
  return refusal;
}

/// Refused ballots stay on the remote, for `meshledger sync` to name to a person.
void sync_for(eventlog::Log& log, const mesh::Landing& landing) {
  const auto environment = workers::environment_of(log.folder(), landing.id());
  const auto exchange = exchange_for(log, landing.terms, environment);
  exchange.fetch();
  const auto intake =
      approvals::BallotIntake::of(log, exchange, std::bind_front(cast_if_awaited, std::ref(log)));
  const auto refs = approvals::LedgerRefs::fetched(mesh::History{log.read()}.ledger());
  const auto& change = landing.state.change;
  if (intake.cast.empty() && change && exchange.store().tip_of(refs.change(change->commit))) return;
  publish(log, settings::keys_folder(environment), landing.terms.repository, exchange,
          intake.cast_refs());
}

void poll_remotes(eventlog::Log& log, const workers::Dispatcher& dispatcher, const Warn& warn) {
  std::map<std::string, Instant> last_sync;
  while (eventlog::Log::exists_in(log.folder())) {
    const auto waiting = workers::landings_awaiting_pushed_ballots(log);
    if (waiting.empty()) return;
    for (const auto& landing : waiting) {
      auto& last = last_sync[landing.terms.directory];
      if (Instant::clock::now() < last + pause_after(log.now() - landing.state.time)) continue;
      try {
        sync_for(log, landing);
      } catch (const NewerLedger&) {
        throw;
      } catch (const std::exception& failure) {
        warn(failure.what());
      }
      last = Instant::clock::now();
      dispatcher.advance();
    }
    std::this_thread::sleep_for(limits::wait_tick);
  }
}

}  // namespace

std::string publish_evidence(const eventlog::Log& log, const Environment& environment,
                             const LandingQueued& terms) try {
  const auto exchange = exchange_for(log, terms, environment);
  exchange.fetch();
  publish(log, settings::keys_folder(environment), terms.repository, exchange);
  return "";
} catch (const std::runtime_error& failure) {
  return fmt::format("Its evidence was not published: {}\nRun `meshledger sync`.\n",
                     workers::without_credentials(failure.what()));
}

void fetch_awaited_ballots(eventlog::Log& log, const workers::Dispatcher& dispatcher,
                           const Warn& warn) {
  // It looks once more after it has let go, for a landing whose lander found the lock still taken.
  do {
    const auto lock = workers::take_ballot_fetchers_lock(log.folder());
    if (!lock) return;
    poll_remotes(log, dispatcher, warn);
  } while (eventlog::Log::exists_in(log.folder()) &&
           !workers::landings_awaiting_pushed_ballots(log).empty());
}

}  // namespace meshledger::landing
