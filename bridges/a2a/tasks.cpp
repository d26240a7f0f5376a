#include "bridges/a2a/tasks.hpp"

#include "bridges/a2a/intake.hpp"
#include "bridges/a2a/listing.hpp"
#include "bridges/a2a/views.hpp"
#include "bridges/listener/route.hpp"
#include "mcp/input/validation.hpp"
#include "mesh/fleets/rules.hpp"
#include "schema/limits.hpp"

namespace meshledger::a2a {
namespace {

using mesh::A2aTask;

const mcp::InputSchema& options_schema() {
  using namespace mcp::schemas;
  static const auto schema = object(
      {optional("historyLength", integer(0), ""), optional("returnImmediately", boolean(), "")});
  return schema;
}

Refusal no_push() {
  return refuse(errors::no_push, "this agent sends no push notifications; subscribe, or poll");
}

/// One A2A operation in progress. Each reply of the executor advances it by a step.
class TaskOperation : public std::enable_shared_from_this<TaskOperation> {
 public:
  TaskOperation(mcp::ToolExecutor& executor, const ServedAgent& agent, Operation operation,
                Responder responder)
      : executor_{executor},
        agent_{agent},
        operation_{operation},
        responder_{std::move(responder)} {}

  std::optional<Refusal> start(const Json& params) {
    if (operation_ == Operation::configure_push) return no_push();
    if (operation_ == Operation::get_extended_card)
      return refuse(errors::unsupported_operation, "this agent has no extended card");
    if (operation_ == Operation::list) {
      list(params);
      return std::nullopt;
    }
    const bool has_message = operation_ == Operation::send || operation_ == Operation::stream;
    if (auto refusal = read_options(has_message ? member_of(params, "configuration") : params))
      return refusal;
    if (has_message) return receive(member_of(params, "message"));

    id_ = FleetId{std::string{text_in(member_of(params, "id"))}};
    if (id_.str().empty())
      return refuse(Refusal::invalid_argument, "'id' is required: a task's id");
    operation_ == Operation::cancel ? cancel() : look();
    return std::nullopt;
  }

 private:
  std::optional<Refusal> read_options(Json options) {
    if (options.is_null()) return std::nullopt;
    if (!member_of(options, "taskPushNotificationConfig").is_null()) return no_push();
    if (auto refusal = mcp::validate(options, options_schema())) return refusal;
    detail_.history = mcp::Arguments{options}.find<std::size_t>("historyLength");
    returns_at_once_ = member_of(options, "returnImmediately") == true;
    return std::nullopt;
  }

  /// Another agent's task counts as not found.
  Outcome<A2aTask> task_in(const mesh::History& history) const {
    auto task = A2aTask::load(history, id_);
    if (task && task->opening.addressee == agent_.name) return *std::move(task);
    return refuse(errors::task_not_found, "there is no task {:.200}", id_.str());
  }

  void list(const Json& params) {
    const auto query = [&agent = agent_, params](const mcp::Call& call) -> mcp::Result {
      call.services.dispatcher.advance();
      auto page = list_tasks(mesh::History{call.services.log.read()}, agent.name, params);
      if (!page) return page.refusal();
      return std::move(*page);
    };
    bridges::submit(executor_, {.handler = mcp::Query{query}, .reply = responder_.answer});
  }

  /// A message that is sent again finds the task that it began.
  std::optional<Refusal> receive(const Json& json) {
    const auto message = Incoming::in(json);
    if (!message) return message.refusal();
    const auto key = sha256({agent_.name, "\n", message->id}).hex();
    take_in(*message, object_of({{"idempotency_key", key},
                                 {"task", message->task},
                                 {"context", message->context},
                                 {"words", message->words()}}));
    return std::nullopt;
  }

  void take_in(const Incoming& message, JsonObject repetition) {
    const auto decide = [this, message](mcp::Call& call,
                                        const mesh::RuleContext& context) -> Decision {
      if (!message.task) return open_task(call, context, message, agent_.name, agent_.worker);
      id_ = *message.task;
      const auto task = task_in(context.history);
      if (!task) return task.refusal();
      return task->has_ended() ? too_late() : continue_task(context, message, *task);
    };
    const auto note_task = [this](const mcp::Call& /*call*/, const mesh::Accepted& accepted) {
      id_ = accepted.first<A2aMessageReceived>().task;
      return JsonObject{};
    };
    const auto go_on = [self = shared_from_this(), message](const mcp::Answer& answer) {
      // Ids that people make up by hand repeat, on messages that differ.
      const bool is_another = !answer && answer.refusal().code == Refusal::key_reused;
      is_another ? self->take_in(message, {}) : self->look_unless(answer);
    };
    bridges::submit(executor_, {.handler = mcp::Command{.decide = decide, .answer = note_task},
                                .reply = go_on,
                                .arguments = std::move(repetition)});
  }

  void cancel() {
    const auto decide = [this](mcp::Call& call, const mesh::CommandContext& context) -> Decision {
      const auto task = task_in(context.history);
      if (!task) return task.refusal();
      if (task->has_ended()) return not_cancelable();
      return call.dispatching(mesh::decide(context, mesh::Cancel{.fleet = id_}));
    };
    const auto no_result = [](const mcp::Call& /*call*/, const mesh::Accepted& /*accepted*/) {
      return JsonObject{};
    };
    bridges::submit(executor_,
                    {.handler = mcp::Command{.decide = decide, .answer = no_result},
                     .reply = std::bind_front(&TaskOperation::look_unless, shared_from_this())});
  }

  void look_unless(const mcp::Answer& refused) { refused ? look() : responder_.answer(refused); }

  /// Waits until there is news for the caller, and gives it.
  void look() {
    const auto wait = [this](const mcp::Call& call) -> mcp::Result {
      call.services.dispatcher.advance();
      const auto has_news = [this](const mesh::History& history) {
        const auto task = task_in(history);
        return mcp::Wait::over_if(!task || is_news(*task));
      };
      return mcp::Wait{
          .until = has_news, .longest = mcp::Wait::endless, .activity = "", .answer = [this] {
            return report();
          }};
    };
    const auto go_on = [self = shared_from_this()](const mcp::Answer& answer) {
      if (self->responder_.disconnected.stop_requested()) return;
      if (!answer || !self->streams()) {
        self->responder_.answer(answer);
      } else if (!self->has_streamed_end_) {
        self->look();
      }
    };
    bridges::submit(
        executor_,
        {.handler = mcp::Query{wait}, .reply = go_on, .cancelled = responder_.disconnected});
  }

  bool streams() const {
    return operation_ == Operation::stream || operation_ == Operation::subscribe;
  }

  bool is_news(const A2aTask& task) const {
    if (streams()) return task.state != streamed_;
    return task.has_ended() || operation_ == Operation::get ||
           (operation_ == Operation::send && returns_at_once_);
  }

  mcp::Answer report() {
    const auto log = executor_.services().log.read();
    const mesh::History history{log};
    const auto task = task_in(history);
    if (!task) return task.refusal();
    if (streams()) return stream(history, *task);
    if (operation_ == Operation::cancel && task->state != A2aTask::State::cancelled)
      return not_cancelable();
    auto json = json_of(history, *task, detail_);
    return operation_ == Operation::send ? object_of({{"task", std::move(json)}}) : json;
  }

  mcp::Answer stream(const mesh::History& history, const A2aTask& task) {
    const bool is_first = !std::exchange(streamed_, task.state);
    if (is_first && task.has_ended() && operation_ == Operation::subscribe) return too_late();
    has_streamed_end_ = task.has_ended();
    if (is_first) responder_.stream(object_of({{"task", json_of(history, task, detail_)}}), false);
    if (is_first && !has_streamed_end_) return JsonObject{};
    auto updates = updates_on(history, task);
    for (auto& update : updates) {
      const bool is_last = has_streamed_end_ && &update == &updates.back();
      responder_.stream(std::move(update), is_last);
    }
    return JsonObject{};
  }

  Refusal too_late() const {
    return refuse(errors::unsupported_operation, "task {} has ended; get it, or start another",
                  id_);
  }

  Refusal not_cancelable() const {
    return refuse(errors::task_not_cancelable, "task {} has ended already", id_);
  }

  mcp::ToolExecutor& executor_;
  const ServedAgent& agent_;
  Operation operation_;
  Responder responder_;
  FleetId id_;
  Detail detail_;
  bool returns_at_once_ = false;
  std::optional<A2aTask::State> streamed_;
  bool has_streamed_end_ = false;
};

}  // namespace

void perform(mcp::ToolExecutor& executor, const ServedAgent& agent, Operation operation,
             const Json& params, const Responder& responder) {
  const auto performance = std::make_shared<TaskOperation>(executor, agent, operation, responder);
  if (const auto refusal = performance->start(params)) responder.answer(*refusal);
}

}  // namespace meshledger::a2a
