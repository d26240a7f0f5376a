#include "landing/lander.hpp"

#include "landing/authors.hpp"
#include "landing/checkpoints.hpp"
#include "landing/codes.hpp"
#include "landing/conclusion.hpp"
#include "landing/judging/judge.hpp"
#include "landing/moves.hpp"
#include "landing/remote/merges.hpp"
#include "landing/remote/pull_request.hpp"
#include "landing/remote/remote.hpp"
#include "landing/remote/syncing.hpp"
#include "landing/target_branch.hpp"
#include "mesh/core/requests.hpp"
#include "mesh/landing/rules.hpp"
#include "mesh/revisions/rules.hpp"
#include "schema/errors.hpp"
#include "workers/dispatch/dispatcher.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/dispatch/landers.hpp"
#include "workers/secrets/secret_masker.hpp"
#include "workers/supervision/revision.hpp"

namespace meshledger::landing {
namespace {

template <class Command>
std::optional<Refusal> try_to_record(eventlog::Batch& batch, const Command& command) {
  const auto accepted = mesh::execute(batch, {.actor = Actor::system()}, mesh::rule_for(command));
  return accepted ? std::nullopt : std::optional{accepted.refusal()};
}

/// Records the steps of one landing, and moves its target between the intent and the outcome.
class Lander {
 public:
  Lander(eventlog::Log& log, const LandingQueued& terms, const Path& program, int queue_lock)
      : log_{log},
        terms_{terms},
        worker_settings_{workers::environment_of(log.folder(), terms.landing), program},
        branch_{terms.directory, worker_settings_.environment, terms.target, queue_lock} {}

  /// Until the landing waits, or has ended.
  void advance() {
    for (int tries = 0; tries < limits::landing_tries; ++tries) {
      const auto landing = latest();
      if (!landing.is_due()) return;
      if (conclude_if_arrived() || conclude_if_merged(landing)) return;
      const auto step = step_for(landing);
      if (!record(step) || step.move.stage != LandingStage::moving) continue;
      if (terms_.opens_pull_request ? open_pull_request() : move_target(step.move)) return;
    }
    if (latest().is_due())
      throw std::runtime_error{"the target or the work changed each time it was about to land"};
  }

  /// Whatever has gone wrong, a target that has the commit makes the landing one that has landed.
  bool conclude_if_arrived() {
    const auto landing = latest();
    if (!has_arrived(landing)) return false;
    conclude(landing);
    return true;
  }

  void sign_checkpoint(const Warn& warn) const {
    landing::sign_checkpoint(log_, worker_settings_.environment, terms_.repository, warn);
  }

  /// Returns a line for the user if that fails.
  std::string publish_evidence() const {
    return terms_.reaches_remote()
               ? landing::publish_evidence(log_, worker_settings_.environment, terms_)
               : "";
  }

  void release_commit() const {
    if (has_waited_with_commit()) git()({"update-ref", "-d", holding_ref_of(terms_.landing)});
  }

 private:
  mesh::Landing latest() const {
    return mesh::Landing::known(mesh::History{log_.read()}, terms_.landing, Reading::with_text);
  }

  git::Git git() const { return {terms_.directory, worker_settings_.environment, run_to_end}; }

  static bool waits_with_commit(const LandingMoved& move) {
    return move.stage == LandingStage::awaiting_review ||
           move.stage == LandingStage::awaiting_approval ||
           move.stage == LandingStage::awaiting_merge;
  }

  bool has_waited_with_commit() const {
    return mesh::History{log_.read()}
        .last_that(mesh::keys::landing_moves(terms_.landing), waits_with_commit)
        .has_value();
  }

  bool has_arrived(const mesh::Landing& landing) const {
    const auto& result = landing.state.result;
    return !terms_.opens_pull_request && landing.stage() == LandingStage::moving && result &&
           branch_.has(*result);
  }

  /// An earlier lander may have opened the pull request, and been killed before it recorded that.
  bool conclude_if_merged(const mesh::Landing& landing) const {
    return terms_.opens_pull_request && landing.stage() == LandingStage::moving &&
           record_if_merged(log_, worker_settings_.environment, landing);
  }

  Step step_for(const mesh::Landing& landing) const {
    if (auto awaited = unfinished_work_of(mesh::History{log_.read()}, terms_)) {
      return {.move = {.landing = terms_.landing,
                       .stage = LandingStage::awaiting_work,
                       .awaited = std::move(awaited)}};
    }
    auto authors = authors_of(mesh::History{log_.read()}, terms_);
    if (!authors) return {.move = refused({.landing = terms_.landing}, authors.refusal())};
    return judge({log_, worker_settings_, landing, std::move(*authors)});
  }

  /// False if the landing has been withdrawn meanwhile, or its work revised.
  bool record(const Step& step) const {
    if (step.move.result && waits_with_commit(step.move))
      git()({"update-ref", holding_ref_of(terms_.landing), *step.move.result});
    bool stands = false;
    log_.transact([&](eventlog::Batch& batch) {
      const auto landing = mesh::Landing::load(mesh::History{batch}, terms_.landing);
      stands = landing && landing->is_due() &&
               !try_to_record(batch, mesh::MoveLanding{record_awaited(batch, step)});
    });
    return stands;
  }

  /// Returns the move to go with it.
  LandingMoved record_awaited(eventlog::Batch& batch, const Step& step) const {
    if (step.council) mesh::record(batch, *step.council);
    if (!step.revision || !mesh::last_ending_of(mesh::History{batch}, step.revision->agent))
      return step.move;
    auto attempt =
        workers::next_attempt_of(mesh::History{batch}, step.revision->agent, worker_settings_);
    attempt.requester.reset();
    if (const auto refusal =
            try_to_record(batch, mesh::Revise{.revision = *step.revision, .attempt = attempt})) {
      return refused({.landing = terms_.landing},
                     refuse(refusal->code, "{}\nIt cannot be sent back: {}",
                            step.revision->note.content(), refusal->message));
    }
    workers::AttemptFolder{log_.folder(), attempt.attempt}.provide(worker_settings_.environment);
    return step.move;
  }

  /// False if someone else has moved the target, so that the landing must start again.
  bool move_target(const LandingMoved& intent) const {
    const auto moved = branch_.move(intent.onto.value_or(""), intent.result.value_or(""));
    if (!moved) return record({.move = refused(intent, moved.refusal())});
    if (*moved) conclude(latest());
    return *moved;
  }

  /// Returns whether the outcome has been recorded.
  bool open_pull_request() const {
    const auto landing = latest();
    std::string note{landing.state.note ? landing.state.note->content() : ""};
    // The push starts the pull request's checks, and the gate among them wants the evidence.
    note += publish_evidence();
    const auto address = publish_pull_request(log_, worker_settings_.environment, landing);
    auto wait = landing.move(LandingStage::awaiting_merge);
    if (!address) return record({.move = refused(wait, address.refusal())});
    wait.pull_request = *address;
    wait.code = landing.state.code;
    if (!note.empty()) wait.note = Text::salted(start_of(note, limits::payload_bytes));
    supersede_earlier_landings(log_, worker_settings_.environment, wait);
    return record({.move = wait});
  }

  /// The push and the cleaning can be repeated, so they come before the outcome is recorded.
  void conclude(const mesh::Landing& landing) const {
    auto outcome = landing.move(LandingStage::landed);
    outcome.code = landing.state.code;
    std::string note{landing.state.note ? landing.state.note->content() : ""};
    // A check on the remote may want the evidence as soon as the commit arrives.
    note += publish_evidence();
    try {
      if (terms_.pushes) {
        Remote{terms_.directory, worker_settings_.environment, terms_.target}.push(
            outcome.result.value_or(""));
      }
    } catch (const std::runtime_error& failure) {
      outcome.code = codes::not_pushed.name;
      note += fmt::format("It was not pushed: {}\nPush {} yourself.\n",
                          workers::without_credentials(failure.what()), terms_.target);
    }
    note += clean_up_after(log_, worker_settings_.environment, landing);
    if (!note.empty()) outcome.note = Text::salted(start_of(note, limits::payload_bytes));
    mesh::record(log_, mesh::MoveLanding{outcome});
  }

  eventlog::Log& log_;
  const LandingQueued& terms_;
  workers::WorkerSettings worker_settings_;
  TargetBranch branch_;
};

void give_up(eventlog::Log& log, const LandingId& id, const std::string& reason) {
  log.transact([&](eventlog::Batch& batch) {
    const auto landing = mesh::Landing::load(mesh::History{batch}, id);
    if (!landing || !landing->is_due()) return;
    auto move = refused(landing->move(LandingStage::refused),
                        refuse(codes::cannot_judge, "{}", workers::without_credentials(reason)));
    move.stage = LandingStage::unjudged;
    mesh::record(batch, mesh::MoveLanding{move});
  });
}

void take_turn(eventlog::Log& log, const LandingQueued& terms, const Path& program, int queue_lock,
               const Warn& warn) {
  std::optional<Lander> lander;
  try {
    lander.emplace(log, terms, program, queue_lock).advance();
  } catch (const NewerLedger&) {
    throw;
  } catch (const std::exception& failure) {
    const bool can_look = lander && exists(Path{terms.directory});
    if (!can_look || !lander->conclude_if_arrived()) give_up(log, terms.landing, failure.what());
  }
  const auto landing = mesh::Landing::load(mesh::History{log.read()}, terms.landing);
  if (lander && landing && landing->stage() == LandingStage::landed) lander->sign_checkpoint(warn);
  if (lander && landing && landing->stage() == LandingStage::awaiting_approval) {
    if (const auto failure = lander->publish_evidence(); !failure.empty()) warn(failure);
  }
  try {
    if (lander && landing && mesh::has_ended(landing->stage())) lander->release_commit();
  } catch (const git::GitError& failure) {
    warn(failure.what());
  }
}

/// One whose intent has no outcome comes first, since the target may have moved for it.
std::optional<LandingQueued> next_due_in(const eventlog::Log& log, const LandingQueued& queue) {
  auto landings = mesh::live_landings(mesh::Present{log.read()});
  std::erase_if(landings, [&](const mesh::Landing& landing) {
    return !landing.is_due() || landing.terms.repository != queue.repository ||
           landing.terms.target != queue.target || !workers::is_here(log, landing.terms.host);
  });
  if (landings.empty()) return std::nullopt;
  const auto moving = std::ranges::find(landings, LandingStage::moving, &mesh::Landing::stage);
  return (moving == landings.end() ? landings.front() : *moving).terms;
}

}  // namespace

void work_through_queue(eventlog::Log& log, const LandingQueued& member, Descriptor queue_lock,
                        const Path& program, const Warn& warn) {
  const workers::Dispatcher dispatcher{log, program, warn};
  while (const auto terms = next_due_in(log, member)) {
    take_turn(log, *terms, program, queue_lock.number(), warn);
    dispatcher.advance();
  }
  // Whoever queued a landing just now found the lock taken, and left it to us.
  queue_lock = {};
  dispatcher.advance();
}

}  // namespace meshledger::landing
