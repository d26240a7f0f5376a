#include "landing/remote/syncing.hpp"

#include <map>
#include <set>
#include <thread>

#include "approvals/sync/ballot_intake.hpp"
#include "approvals/sync/publication.hpp"
#include "landing/remote/pushed_target.hpp"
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

approvals::Exchange exchange_for(const LandingQueued& terms, const Environment& environment) {
  return {terms.directory, environment,
          git::Remote::upstream_of(terms.directory, environment, terms.target)};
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

class BallotFetcher {
 public:
  /// All three must outlive the fetcher.
  BallotFetcher(eventlog::Log& log, const workers::Dispatcher& dispatcher, const Warn& warn)
      : log_{log}, dispatcher_{dispatcher}, warn_{warn} {}

  /// Until no landing waits.
  void run() {
    while (eventlog::Log::exists_in(log_.folder())) {
      const auto waiting = workers::landings_awaiting_pushed_ballots(log_);
      publish_ended_waits(waiting);
      if (waiting.empty()) return;
      for (const auto& landing : waiting) poll_if_due(landing);
      std::this_thread::sleep_for(limits::wait_tick);
    }
  }

 private:
  struct Watched {
    LandingQueued terms;
    /// A copy, since its file is deleted when the landing ends.
    Environment environment;
  };

  /// A landing that was cancelled, or decided on this machine, must not go on asking reviewers.
  void publish_ended_waits(const std::vector<mesh::Landing>& waiting) {
    std::erase_if(watched_, [&](const auto& entry) {
      if (std::ranges::count(waiting, entry.first, &mesh::Landing::id) > 0) return false;
      const auto failure = publish_evidence(log_, entry.second.environment, entry.second.terms);
      if (!failure.empty()) warn_(failure);
      return true;
    });
  }

  void poll_if_due(const mesh::Landing& landing) try {
    if (!watched_.contains(landing.id())) {
      watched_[landing.id()] = {
          .terms = landing.terms,
          .environment = workers::environment_of(log_.folder(), landing.id())};
    }
    auto& last = last_polls_[landing.terms.directory];
    if (Instant::clock::now() < last + pause_after(log_.now() - landing.state.time)) return;
    last = Instant::clock::now();
    poll(landing, watched_.at(landing.id()).environment);
  } catch (const NewerLedger&) {
    throw;
  } catch (const std::exception& failure) {
    warn_(failure.what());
  }

  /// Refused ballots stay on the remote, for `meshledger sync` to name to a person.
  void poll(const mesh::Landing& landing, const Environment& environment) {
    if (PushedTarget::of(landing.terms.directory, environment).shuts_out(log_, environment)) return;
    const auto exchange = exchange_for(landing.terms, environment);
    exchange.fetch();
    const auto intake = approvals::BallotIntake::of(
        log_, exchange, std::bind_front(cast_if_awaited, std::ref(log_)));
    if (!intake.cast.empty()) dispatcher_.advance();

    // A proposal that is missing gets one more try, as a hook may be what refuses it.
    const auto commit = landing.state.change.value_or(Change{}).commit;
    const auto refs = approvals::LedgerRefs::fetched(mesh::History{log_.read()}.ledger());
    const bool is_missing =
        !exchange.store().tip_of(refs.change(commit)) && tried_.insert(commit).second;
    if (is_missing || !intake.cast.empty()) {
      publish(log_, settings::keys_folder(environment), landing.terms.repository, exchange,
              intake.cast_refs());
    }
  }

  eventlog::Log& log_;
  const workers::Dispatcher& dispatcher_;
  const Warn& warn_;
  std::map<LandingId, Watched> watched_;
  /// By checkout.
  std::map<std::string, Instant> last_polls_;
  std::set<git::CommitId> tried_;
};

}  // namespace

std::string publish_evidence(const eventlog::Log& log, const Environment& environment,
                             const LandingQueued& terms) try {
  if (PushedTarget::of(terms.directory, environment).shuts_out(log, environment)) return "";
  const auto exchange = exchange_for(terms, environment);
  exchange.fetch();
  const auto [end, proposals, withheld] =
      publish(log, settings::keys_folder(environment), terms.repository, exchange);
  const auto council = mesh::Landing::known(mesh::History{log.read()}, terms.landing).state.council;
  if (council && withheld.contains(*council)) throw std::runtime_error{withheld.at(*council)};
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
    BallotFetcher{log, dispatcher, warn}.run();
  } while (eventlog::Log::exists_in(log.folder()) &&
           !workers::landings_awaiting_pushed_ballots(log).empty());
}

}  // namespace meshledger::landing
