#include "bridges/a2a/local.hpp"

#include "bridges/a2a/intake.hpp"
#include "bridges/a2a/protocol.hpp"
#include "bridges/a2a/views.hpp"
#include "mcp/input/validation.hpp"
#include "mcp/protocol/build.hpp"
#include "mesh/fleets/fleet.hpp"
#include "schema/limits.hpp"

namespace meshledger::a2a {
namespace {

using bridges::RouteRequest;

void serve_local_card(const RouteRequest& routed) {
  const auto skill = [](std::string_view id, std::string_view name, std::string_view description) {
    return object_of({{"id", id}, {"name", name}, {"description", description}});
  };
  routed.reply->send(http::json_response(
      200, object_of({{"name", "meshledger"},
                      {"description", "Runs a task on a coding agent of this machine."},
                      {"url", routed.base + "/a2a/tasks"},
                      {"version", mcp::release_version()},
                      {"protocolVersion", "0.1"},
                      {"capabilities", object_of({{"streaming", false},
                                                  {"pushNotifications", false},
                                                  {"stateTransitionHistory", false}})},
                      {"skills", std::vector{skill("local-task-submit", "Submit a task",
                                                   "Start one worker on a text."),
                                             skill("local-task-status", "Read a task",
                                                   "Give its status and its result.")}}})));
}

Outcome<Incoming> message_in(const http::Request& request) {
  using namespace mcp::schemas;
  static const auto part = object({required("kind", one_of({"text"}), ""),
                                   required("text", words(limits::local_task_bytes), "")});
  static const auto schema =
      object({required("message",
                       object({required("role", one_of({"user"}), ""),
                               required("parts", list_of(part, 1, 1), "")}),
                       ""),
              optional("metadata", any_object(limits::local_task_bytes), "")});

  if (request.media_type() != http::json_type)
    return refuse(Refusal::invalid_argument, "the Content-Type must be {}", http::json_type);
  auto body = parse_json(request.body);
  if (!body) return refuse(Refusal::invalid_argument, "{}", body.error());
  if (const auto fault = mcp::first_error_in(*body, schema, mcp::Quoting::is_refused))
    return fault->refusal();
  return Incoming{.id = fresh_uuid(),
                  .parts = {{.content = Text::salted(text_of_parts(body->at("message")))}}};
}

struct LocalTask {
  std::string id;
  FleetId fleet;
  AgentId worker;

  /// One that MeshFleet began is a record that the import kept as it was.
  static std::optional<LocalTask> load(const mesh::History& history, const std::string& id) {
    if (const auto task = mesh::A2aTask::load(history, FleetId{id});
        task && !task->opening.addressee)
      return LocalTask{.id = id, .fleet = task->id(), .worker = task->worker};
    for (const auto& record : history.all(mesh::keys::remainders(id), Reading::with_text)) {
      const auto fields = parse_json(record.fields.content());
      if (record.collection != "local_a2a_tasks" || !fields) continue;
      const auto word = [&](std::string_view key) {
        return std::string{text_in(member_of(*fields, key))};
      };
      return LocalTask{
          .id = id, .fleet = FleetId{word("fleet_id")}, .worker = AgentId{word("agent_id")}};
    }
    return std::nullopt;
  }

  JsonObject json(std::string_view status) const {
    return object_of({{"task_id", id},
                      {"fleet_id", fleet},
                      {"agent_id", worker},
                      {"status", status},
                      {"scope", "local"}});
  }

  /// `ending` is an attempt's, or an imported agent's.
  JsonObject json_after(const auto& ending) const {
    using enum ResultContract;
    const auto contract = ending.result_contract.value_or(absent);
    const bool is_done = ending.status == AgentStatus::complete && contract == ok;
    const bool is_declared =
        contract == blocked || contract == refused || contract == artifact_missing;
    const auto text = ending.output ? std::optional{ending.output->content()} : std::nullopt;
    auto result = object_of({{"text", text}});
    // MeshFleet keeps the reason from this route, and so do we. fleet_status has it.
    if (!is_done) set_member(result, "error", "task failed");
    const auto setback = is_declared ? meshledger::name_of(contract) : "failed";
    return object_of({{"result_contract", contract}, {"result", std::move(result)}},
                     json(is_done ? "completed" : setback));
  }

  JsonObject json_in(const mesh::History& history) const {
    if (mesh::is_live(mesh::status_of(history, worker)))
      return object_of({{"result_contract", ResultContract::absent}}, json("working"));
    if (const auto ending = ending_of(history, worker)) return json_after(*ending);
    return json_after(history.known(mesh::keys::imported_outcome(worker), Reading::with_text));
  }
};

void submit_task(mcp::ToolExecutor& executor, const RouteRequest& routed) {
  const auto message = message_in(routed.request);
  const auto decide = [message](mcp::Call& call, const mesh::RuleContext& context) -> Decision {
    if (!message) return message.refusal();
    return open_task(call, context, *message, std::nullopt,
                     {.role = "a2a-local-task", .prompt = Text::salted("")});
  };
  const auto answer = [](const mcp::Call& /*call*/, const mesh::Accepted& accepted) {
    const auto& worker = accepted.first<AgentSpawned>();
    return LocalTask{.id = worker.fleet.str(), .fleet = worker.fleet, .worker = worker.agent}.json(
        "working");
  };
  bridges::submit(executor, {.handler = mcp::Command{.decide = decide, .answer = answer},
                             .reply = answering(routed, 202)});
}

void show_task(mcp::ToolExecutor& executor, const RouteRequest& routed) {
  const auto query = [id = routed.segment(2)](const mcp::Call& call) -> mcp::Result {
    call.services.dispatcher.advance();
    const auto log = call.services.log.read();
    const auto task = LocalTask::load(mesh::History{log}, id);
    if (!task) return refuse(Refusal::not_found, "there is no such task");
    return task->json_in(mesh::History{log});
  };
  bridges::submit(executor, {.handler = mcp::Query{query}, .reply = answering(routed, 200)});
}

}  // namespace

bridges::Routes local_routes(mcp::ToolExecutor& executor) {
  const auto route = [](std::string_view path, std::string_view verb, auto handle) {
    return bridges::Route{.path = path,
                          .methods = {verb},
                          .access = bridges::Route::Access::operator_on_loopback,
                          .most_body_bytes = limits::local_task_bytes,
                          .handle = handle};
  };
  return {route("/.well-known/agent-card.json", "GET", serve_local_card),
          route("/a2a/tasks", "POST", std::bind_front(submit_task, std::ref(executor))),
          route("/a2a/tasks/*", "GET", std::bind_front(show_task, std::ref(executor)))};
}

}  // namespace meshledger::a2a
