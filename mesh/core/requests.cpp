#include "mesh/core/requests.hpp"

#include <algorithm>

#include "mesh/core/event_indexer.hpp"
#include "mesh/replay/redecide.hpp"
#include "mesh/runs/scheduler/scheduler.hpp"

namespace meshledger::mesh {
namespace {

/// The events of the command that ends at `last`, without that one.
std::vector<Event> command_before(const eventlog::Snapshot& log, Position last) {
  std::vector<Event> events;
  for (auto index = last.index; index > 0; --index) {
    auto event = log.event({index - 1}, Reading::with_text);
    if (event.ends_command) break;
    events.push_back(std::move(event));
  }
  std::ranges::reverse(events);
  return events;
}

/// The end of the scheduler's steps that were committed with the command that ends at `last`.
Position end_of_scheduler_steps(const History& history, const Fact<RequestKeyed>& last) {
  auto end = last.position.next();
  bool is_within_step = false;
  for (auto event = history.event_at(end); event; event = history.event_at(end)) {
    if (!is_within_step && (event->time != last.time || !is_step(*event))) break;
    is_within_step = !event->ends_command;
    end = end.next();
  }
  return end;
}

Outcome<Accepted> repeat(const eventlog::Snapshot& log, const Caller& caller,
                         const Fact<RequestKeyed>& first, const Idempotency& idempotency) {
  if (!first.fingerprint.detached()) {
    return refuse(
        Refusal::key_reused,
        "'idempotency_key' {} was used for a request that has been redacted; use a new key",
        idempotency.key);
  }
  if (first.fingerprint.content() != idempotency.fingerprint) {
    return refuse(Refusal::key_reused,
                  "'idempotency_key' {} was used with other arguments; use a new key",
                  idempotency.key);
  }
  return Accepted{
      .after = CommandContext::at({log, end_of_scheduler_steps(History{log}, first)}, caller,
                                  first.time),
      .events = command_before(log, first.position),
  };
}

}  // namespace

Outcome<Accepted> execute(eventlog::Batch& batch, const Caller& caller, const Rule& rule,
                          const std::optional<Idempotency>& idempotency) {
  const auto context = CommandContext::at(Present{batch}, caller, batch.now());
  if (idempotency) {
    const auto key = keys::request(caller.actor, idempotency->tool, idempotency->key);
    if (const auto first = context.history.last(key, Reading::with_text)) {
      return repeat(batch, caller, *first, *idempotency);
    }
  }

  auto decision = rule(context);
  if (!decision) return decision.refusal();
  if (idempotency) {
    decision->emplace_back(RequestKeyed{.tool = idempotency->tool,
                                        .key = idempotency->key,
                                        .fingerprint = Text::salted(idempotency->fingerprint)});
  }
  auto events = batch.append(caller.actor, std::move(*decision));
  if (idempotency) events.pop_back();

  const auto own_end = batch.end();
  append_scheduler_steps(batch, events);
  return Accepted{.after = CommandContext::at(Present{batch}, caller, batch.now()),
                  .events = std::move(events),
                  .has_scheduler_steps = batch.end() != own_end};
}

IndexChanges EventIndexer::operator()(const LedgerCreated& /*event*/) const { return {}; }

IndexChanges EventIndexer::operator()(const RequestKeyed& event) const {
  return {.added = {keys::request(actor, event.tool, event.key)}};
}

Decision Redecider::operator()(const LedgerCreated& event) const {
  return events.front().position == Position{0} ? emit(event) : out_of_place();
}

Decision Redecider::operator()(const RequestKeyed& event) const {
  if (events.size() > 1) return out_of_place();
  if (context.history.has(keys::request(context.caller.actor, event.tool, event.key))) {
    return refuse(Refusal::key_reused, "its idempotency key was already used");
  }
  return emit(event);
}

}  // namespace meshledger::mesh
