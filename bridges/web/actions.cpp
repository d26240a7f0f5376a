#include "bridges/web/actions.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <memory>

#include "bridges/web/views/offers.hpp"
#include "mcp/input/validation.hpp"
#include "mcp/tools/catalog.hpp"
#include "mesh/core/scope.hpp"
#include "mesh/messages/people.hpp"
#include "schema/limits.hpp"
#include "workers/repositories/repository_names.hpp"

namespace meshledger::web {
namespace {

struct ToolCall {
  std::string_view tool;
  JsonObject arguments;
};

using ToolCalls = std::deque<ToolCall>;

/// A validated request.
struct ActionRequest {
  explicit ActionRequest(const mcp::Arguments& given)
      : subject{.fleet = given.get<FleetId>("fleet_id"),
                .agent = given.find<AgentId>("agent_id"),
                .task = given.find<TaskId>("task_id")},
        message{given.find<MessageId>("message_id")},
        text{given.find<std::string>("text")},
        type{given.find<MessageType>("type")},
        accepts_flagged{given.find<bool>("accept_flagged")},
        key{given.get<std::string>("idempotency_key")} {}

  static const mcp::InputSchema& schema() {
    namespace schemas = mcp::schemas;
    static const auto input =
        schemas::closed({schemas::required("idempotency_key", schemas::identifier(), ""),
                         schemas::required("fleet_id", schemas::identifier(), ""),
                         schemas::optional("agent_id", schemas::identifier(), ""),
                         schemas::optional("task_id", schemas::identifier(), ""),
                         schemas::optional("message_id", schemas::identifier(), ""),
                         schemas::optional("text", schemas::words(limits::payload_bytes), ""),
                         schemas::optional("type", schemas::one_of<MessageType>(), ""),
                         schemas::optional("accept_flagged", schemas::boolean(), "")});
    return input;
  }

  Subject subject;
  std::optional<MessageId> message;
  std::optional<std::string> text;
  std::optional<MessageType> type;
  std::optional<bool> accepts_flagged;
  std::string key;
};

ToolCalls one_call(std::string_view tool, std::initializer_list<JsonField> arguments) {
  return {{.tool = tool, .arguments = object_of(arguments)}};
}

Outcome<ToolCalls> calls_to_send(const ActionRequest& request, const mesh::History& /*history*/) {
  return one_call("send_message", {{"from_agent_id", Actor::the_operator().id},
                                   {"to_agent_id", request.subject.agent.value_or(everyone())},
                                   {"fleet_id", request.subject.fleet},
                                   {"type", request.type},
                                   {"payload", request.text}});
}

Outcome<ToolCalls> calls_to_answer(const ActionRequest& request, const mesh::History& history) {
  const auto question = history.last(mesh::keys::message(request.message.value_or(MessageId{})));
  if (!question || !mesh::is_to_person(history, *question))
    return refuse(Refusal::not_allowed, "only a message to a person can be answered here");
  auto calls =
      one_call("send_message", {{"from_agent_id", Actor::the_operator().id},
                                {"to_agent_id", question->sender},
                                {"fleet_id", question->fleet},
                                {"type", MessageType::result},
                                {"payload", request.text},
                                {"correlation_id", mesh::correlation_for_answer(*question)}});
  calls.push_back({.tool = "ack_message",
                   .arguments = object_of({{"agent_id", question->recipients.front()},
                                           {"message_id", question->message}})});
  return calls;
}

Outcome<ToolCalls> calls_to_cancel(const ActionRequest& request, const mesh::History& /*history*/) {
  const auto& [fleet, agent, task] = request.subject;
  return one_call("cancel_fleet", {{"fleet_id", fleet}, {"agent_id", agent}, {"task_id", task}});
}

Outcome<ToolCalls> calls_to_retry(const ActionRequest& request, const mesh::History& /*history*/) {
  const auto& [fleet, agent, task] = request.subject;
  constexpr std::string_view tool = "orchestration_retry_task";
  if (task) return one_call(tool, {{"task_id", task}});
  if (agent) return one_call(tool, {{"agent_id", agent}});
  return one_call(tool, {{"run_id", fleet}});
}

Outcome<ToolCalls> calls_to_revise(const ActionRequest& request, const mesh::History& /*history*/) {
  return one_call("revise_agent", {{"agent_id", request.subject.agent}, {"text", request.text}});
}

/// The tool would also take any branch or commit, which no view offers.
Outcome<ToolCalls> calls_to_land(const ActionRequest& request, const mesh::History& history) {
  const auto& [fleet, agent, task] = request.subject;
  if (!(agent ? history.has(mesh::keys::agent(*agent)) : history.has(mesh::keys::fleet(fleet))))
    return refuse(Refusal::not_allowed, "only the work of a worker or a run can be landed here");
  return one_call("land", {{"what", std::vector{agent ? agent->str() : fleet.str()}},
                           {"accept_flagged", request.accepts_flagged}});
}

struct PageAction {
  std::string_view name;
  Outcome<ToolCalls> (*calls_for)(const ActionRequest&, const mesh::History&);
  /// Its tool goes by the caller's directory, which must then be the subject's repository.
  bool needs_checkout = false;
};

constexpr std::array<PageAction, 6> page_actions{{
    {.name = "send", .calls_for = calls_to_send},
    {.name = "answer", .calls_for = calls_to_answer},
    {.name = "cancel", .calls_for = calls_to_cancel},
    {.name = "retry", .calls_for = calls_to_retry, .needs_checkout = true},
    {.name = "revise", .calls_for = calls_to_revise, .needs_checkout = true},
    {.name = "land", .calls_for = calls_to_land, .needs_checkout = true},
}};

/// Where a person would stand to type the same command.
Outcome<Path> checkout_for(const Subject& subject, const mcp::Services& server) {
  const auto repository = [&] {
    const auto log = server.log.read();
    const mesh::History history{log};
    return subject.agent ? mesh::repository_of(history, *subject.agent)
                         : mesh::repository_of(history, subject.fleet);
  }();
  if (!repository || repository == server.repository()) return server.directory;
  auto folder = workers::folder_of(server.log, *repository);
  if (workers::repository_of(server.log, folder) == repository) return folder;
  return refuse(Refusal::not_allowed,
                "this work belongs to a repository that is not at {} on this machine. If it has "
                "moved, run `meshledger repository` in it. If it is on another machine, act there",
                folder.string());
}

/// The calls of one action, made in turn from one directory. It lasts until the last is answered.
class CallSequence : public std::enable_shared_from_this<CallSequence> {
 public:
  CallSequence(mcp::ToolExecutor& executor, const Path& directory, ToolCalls calls,
               mcp::Request::Reply reply)
      : executor_{executor},
        directory_{executor.services().log, directory},
        services_{executor.services().within(directory_)},
        calls_{std::move(calls)},
        reply_{std::move(reply)} {}

  void go_on() {
    auto [name, arguments] = std::move(calls_.front());
    calls_.pop_front();
    executor_.submit({.tool = *mcp::find_tool(name),
                      .arguments = to_json(std::move(arguments)),
                      .reply = std::bind_front(&CallSequence::take, shared_from_this()),
                      .services = &services_});
  }

 private:
  void take(mcp::Answer answer) {
    if (!result_ || !answer) result_ = std::move(answer);
    if (*result_ && !calls_.empty()) {
      go_on();
    } else {
      reply_(*result_);
    }
  }

  mcp::ToolExecutor& executor_;
  workers::WorkingDirectory directory_;
  mcp::Services services_;
  ToolCalls calls_;
  mcp::Request::Reply reply_;
  std::optional<mcp::Answer> result_;
};

Outcome<std::shared_ptr<CallSequence>> sequence_for(mcp::ToolExecutor& executor,
                                                    std::string_view name, Json body,
                                                    const mcp::Request::Reply& reply) {
  const auto* action = std::ranges::find(page_actions, name, &PageAction::name);
  if (action == page_actions.end()) return refuse(Refusal::not_found, "there is no such action");
  if (auto refusal = mcp::validate(body, ActionRequest::schema())) return *std::move(refusal);
  const ActionRequest request{mcp::Arguments{body}};

  const auto& server = executor.services();
  executor.commit();
  server.working_directory.follow();
  auto calls = action->calls_for(request, mesh::History{server.log.read()});
  if (!calls) return calls.refusal();
  for (auto& call : *calls) set_member(call.arguments, "idempotency_key", request.key);
  const auto directory =
      action->needs_checkout ? checkout_for(request.subject, server) : server.directory;
  if (!directory) return directory.refusal();
  return std::make_shared<CallSequence>(executor, *directory, std::move(*calls), reply);
}

}  // namespace

void act(mcp::ToolExecutor& executor, std::string_view action, Json request,
         const mcp::Request::Reply& reply) {
  if (const auto sequence = sequence_for(executor, action, std::move(request), reply)) {
    (*sequence)->go_on();
  } else {
    reply(sequence.refusal());
  }
}

}  // namespace meshledger::web
