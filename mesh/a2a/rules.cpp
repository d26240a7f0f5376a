#include "mesh/a2a/rules.hpp"

#include "mesh/core/event_indexer.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/replay/redecide.hpp"

namespace meshledger::mesh {
namespace {

using State = A2aTask::State;

State state_after(const AttemptEnded& ending) {
  if (ending.status == AgentStatus::complete) return State::completed;
  return ending.stopped_reason == StoppedReason::cancelled ? State::cancelled : State::failed;
}

bool opens(const std::vector<Body>& delivery, const A2aMessageReceived& message) {
  const auto* fleet = delivery.empty() ? nullptr : std::get_if<FleetCreated>(&delivery.front());
  const auto is_worker = [](const Body& body) {
    return std::holds_alternative<AgentSpawned>(body);
  };
  return fleet != nullptr && fleet->fleet == message.task &&
         std::ranges::count_if(delivery, is_worker) == 1;
}

bool continues(const std::vector<Body>& delivery, const A2aMessageReceived& message,
               const A2aTask& task) {
  const auto* sent = delivery.size() == 1 ? std::get_if<MessageSent>(&delivery.front()) : nullptr;
  return sent != nullptr && sent->recipients == std::vector{task.worker} &&
         message.addressee == task.opening.addressee && message.context == task.opening.context;
}

}  // namespace

std::optional<A2aTask> A2aTask::load(const History& history, const FleetId& id) {
  auto opening = history.first(keys::a2a_messages(id));
  const auto worker = history.first(keys::members(id));
  if (!opening || !worker) return std::nullopt;
  A2aTask task{.opening = *std::move(opening), .worker = worker->agent, .since = worker->time};
  const auto attempt = history.known(keys::tries(task.worker)).attempt;
  if (const auto ending = history.last(keys::ending(attempt))) {
    task.state = state_after(*ending);
    task.since = ending->time;
  } else if (const auto start = history.first(keys::starts(task.worker))) {
    task.state = State::working;
    task.since = start->time;
  }
  return task;
}

Decision decide(const RuleContext& context, const ReceiveA2aMessage& command) {
  const auto& message = command.message;
  if (context.caller.actor != Actor::the_operator())
    return refuse(Refusal::not_allowed, "only the operator's token sends A2A messages");
  const auto task = A2aTask::load(context.history, message.task);
  if (task && task->has_ended())
    return refuse(Refusal::task_ended, "task {} has ended; start another", message.task);
  auto events = command.delivery;
  if (!events) return events;
  if (!(task ? continues(*events, message, *task) : opens(*events, message))) {
    return refuse(Refusal::invalid_argument, "the message does not match task {} or its context",
                  message.task);
  }
  events->emplace(events->begin(), message);
  return events;
}

IndexChanges EventIndexer::operator()(const A2aMessageReceived& event) const {
  IndexChanges changes{.added = {keys::a2a_messages(event.task)}};
  if (event.addressee)
    changes.added.push_back(keys::a2a_messages_to(*event.addressee, event.context));
  return changes;
}

Decision Redecider::operator()(const A2aMessageReceived& event) const {
  if (at<FleetCreated>(1) == nullptr && at<MessageSent>(1) == nullptr) return out_of_place();
  return decide(context,
                ReceiveA2aMessage{.message = event,
                                  .delivery = redecide(context, events.subspan(1), claims)});
}

}  // namespace meshledger::mesh
