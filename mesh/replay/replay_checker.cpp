#include "mesh/replay/replay_checker.hpp"

#include "mesh/imports/rules.hpp"
#include "mesh/replay/redecide.hpp"

namespace meshledger::mesh {
namespace {

/// A person may have several keys, and so has an agent that is woken while at its task. A ballot
/// shows which one signed it.
Outcome<Caller> caller_behind(const History& history, const Event& event) {
  if (const auto* ballot = std::get_if<BallotCast>(&event.body);
      ballot != nullptr && ballot->seal) {
    auto signer = identify(history, ballot->seal->key);
    if (signer && signer->actor == event.actor) return signer;
  }
  return identify(history, event.actor);
}

}  // namespace

Decision ReplayChecker::decide_again(std::span<const Event> events) {
  const auto& first = events.front();
  if (first.position == Position{0} && !std::holds_alternative<LedgerCreated>(first.body)) {
    return refuse(Refusal::not_allowed, "a log begins with LedgerCreated");
  }
  const History before{log_, first.position};
  if (first.actor.is_imported() || (first.position > Position{1} && first.position < import_end_)) {
    if (auto violation = check_import(before, import_end_, first)) return *violation;
    return emit(first.body);
  }
  const auto caller = caller_behind(before.before(command_start_), first);
  if (!caller) return caller.refusal();

  const RuleContext context{.history = before, .caller = *caller, .now = first.time};
  auto decision = redecide(context, events, claims_);
  if (decision && decision->empty()) {
    return refuse(Refusal::not_allowed, "the rules would have written nothing");
  }
  return decision;
}

std::optional<Violation> ReplayChecker::check_command(std::span<const Event> command) {
  command_start_ = command.front().position;
  for (auto rest = command; !rest.empty();) {
    auto violation = take_decision(rest);
    if (!violation) continue;
    // Later commands were decided on the log as it is, lawful or not.
    for (const auto& event : rest) take(event);
    return violation;
  }
  return std::nullopt;
}

std::optional<Violation> ReplayChecker::take_decision(std::span<const Event>& events) {
  const auto& first = events.front();
  const auto decision = decide_again(events);
  if (!decision) return Violation{.position = first.position, .refusal = decision.refusal()};

  for (const auto& body : *decision) {
    if (events.empty() || events.front().body != body || events.front().actor != first.actor) {
      return Violation{
          .position = events.empty() ? first.position : events.front().position,
          .refusal = refuse(Refusal::not_allowed,
                            "the rules would have written a {} here, which the log does not hold",
                            kind_of(body))};
    }
    if (const auto& event = events.front(); event.version < format_) {
      return Violation{.position = event.position,
                       .refusal = refuse(Refusal::not_allowed,
                                         "it claims format {}, after an event of format {}",
                                         event.version, format_)};
    }
    take(events.front());
    events = events.subspan(1);
  }
  return std::nullopt;
}

void ReplayChecker::take(const Event& event) {
  format_ = std::max(format_, event.version);
  import_end_ = std::max(import_end_, end_of_import(event));
  if (const auto* claim = std::get_if<PathClaimed>(&event.body))
    claims_[claim->repository][claim->pattern] = {*claim, event.position, event.time};
  if (const auto* ending = std::get_if<ClaimEnded>(&event.body))
    claims_[ending->repository].erase(ending->pattern);
}

}  // namespace meshledger::mesh
