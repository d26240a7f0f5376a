#include <deque>

#include "platform/formats/time_text.hpp"
#include "workers/acp/protocol.hpp"
#include "workers/acp/tool_calls.hpp"

namespace meshledger::workers::acp {
namespace {

/// A request for permission that has yet to be answered.
struct OpenRequest {
  Json id;
  Json options;
  PermissionRequest request;
};

/// Null if the agent offers no option of that kind.
Json option_of_kind(const Json& options, std::string_view kind) {
  for (const auto& option : items_in(options)) {
    if (text_in(member_of(option, "kind")) == kind) return member_of(option, "optionId");
  }
  return nullptr;
}

/// Opens a session, gives it one prompt, and answers the agent's requests until that turn ends.
class Client : public Dialog {
 public:
  Client(const LaunchContext& launch, std::string prompt, PermissionAsker ask)
      : launch_{launch}, prompt_{std::move(prompt)}, ask_{std::move(ask)} {
    // The agent has files and a shell of its own, so none are offered.
    call(Request::initialize, "initialize",
         object_of({{"protocolVersion", protocol_version},
                    {"clientCapabilities", JsonObject{}},
                    {"clientInfo", object_of({{"name", server_name}, {"version", "1"}})}}));
  }

  void hear(const Json& message, WorkerOutput& worker_output) override {
    if (is_over) return;
    const auto answered = request_answered_by(message);
    if (!answered) {
      if (has_member(as_object(message), "id")) take_request(message, worker_output);
    } else if (answered != awaited_) {
      worker_output.breach = "answered a request that was not open";
    } else if (!member_of(message, "error").is_null() || answered == Request::prompt ||
               is_interrupted_) {
      worker_output.has_lost_session =
          answered == Request::open_session && launch_.session && !is_interrupted_;
      is_over = true;
    } else if (answered == Request::initialize) {
      open_session(member_of(message, "result"), worker_output);
    } else {
      start_turn(member_of(message, "result"), worker_output);
    }
  }

  void poll(WorkerOutput& worker_output) override {
    if (is_over) return;
    if (awaited_ != Request::prompt && Instant::clock::now() > setup_deadline_) {
      worker_output.breach = fmt::format("did not answer {} within {}", method_,
                                         format_duration(limits::acp_setup_timeout));
    }
    for (; !requests_.empty() && !worker_output.breach; requests_.pop_front()) {
      const auto& [id, options, request] = requests_.front();
      const auto is_allowed = ask_(request);
      if (!is_allowed) return;
      if (!*is_allowed) worker_output.deny_tool(request.words, nullptr);
      // `allow_always` would let later calls pass unasked, and unrecorded.
      answer_permission(id, option_of_kind(options, *is_allowed ? "allow_once" : "reject_once"));
    }
  }

  void interrupt() override {
    is_interrupted_ = true;
    if (awaited_ != Request::prompt) {
      is_over = true;
      return;
    }
    send(
        envelope({{"method", "session/cancel"}, {"params", object_of({{"sessionId", session_}})}}));
    for (const auto& open : std::exchange(requests_, {})) answer_permission(open.id, nullptr);
  }

  std::optional<std::string> awaited() const override {
    return is_over ? std::nullopt : std::optional{method_};
  }

 private:
  static JsonObject envelope(std::initializer_list<JsonField> fields) {
    return object_of(fields, object_of({{"jsonrpc", "2.0"}}));
  }

  void call(Request request, std::string method, JsonObject parameters) {
    awaited_ = request;
    method_ = std::move(method);
    send(envelope({{"id", static_cast<int>(request)},
                   {"method", method_},
                   {"params", std::move(parameters)}}));
  }

  void open_session(const Json& agent, WorkerOutput& worker_output) {
    if (const auto& version = member_of(agent, "protocolVersion"); version != protocol_version) {
      worker_output.breach =
          fmt::format("speaks version {} of the Agent Client Protocol, and not {}",
                      to_text(version), protocol_version);
      return;
    }
    const auto& abilities = member_of(agent, "agentCapabilities");
    const auto can = [&abilities](std::string_view what) {
      return member_at(abilities, {"sessionCapabilities", what}).is_object();
    };
    const auto& server = launch_.server;
    const Json entry = object_of({{"name", server_name},
                                  {"command", server.front()},
                                  {"args", std::vector(server.begin() + 1, server.end())},
                                  {"env", JsonArray{}}});
    auto parameters = object_of({{"sessionId", launch_.session},
                                 {"cwd", launch_.directory.string()},
                                 {"mcpServers", JsonArray(1, entry)}});
    if (can("additionalDirectories"))
      set_member(parameters, "additionalDirectories",
                 std::vector{launch_.folder.outbox().string()});
    // Only the cost is a running total.
    worker_output.meter.set_baseline({{"", {.cost = sum_of(launch_.earlier_usage).cost}}});

    if (!launch_.session) {
      call(Request::open_session, "session/new", std::move(parameters));
    } else if (can("resume") || member_of(abilities, "loadSession") == true) {
      call(Request::open_session, can("resume") ? "session/resume" : "session/load",
           std::move(parameters));
    } else {
      worker_output.has_lost_session = is_over = true;
    }
  }

  void start_turn(const Json& result, WorkerOutput& worker_output) {
    if (awaited_ == Request::open_session) {
      session_ = launch_.session.value_or(std::string{text_in(member_of(result, "sessionId"))});
      worker_output.name_session(Json(session_));
    }
    const auto& wanted = launch_.agent.model;
    const auto& option = model_option_in(result);
    if (session_.empty()) {
      worker_output.breach = "opened a session without a sessionId";
    } else if (!wanted || (!worker_output.models.empty() &&
                           mesh::is_same_model(*wanted, worker_output.models.back()))) {
      const Json text = object_of({{"type", "text"}, {"text", prompt_}});
      call(Request::prompt, "session/prompt",
           object_of({{"sessionId", session_}, {"prompt", JsonArray(1, text)}}));
    } else if (awaited_ == Request::open_session && option.is_object()) {
      call(Request::choose_model, "session/set_config_option",
           object_of({{"sessionId", session_},
                      {"configId", member_of(option, "id")},
                      {"value", *wanted}}));
    } else {
      worker_output.breach = fmt::format("does not offer the model {}; leave out 'model'", *wanted);
    }
  }

  void take_request(const Json& message, WorkerOutput& worker_output) {
    const auto& id = member_of(message, "id");
    const auto& parameters = member_of(message, "params");
    if (member_of(message, "method") != "session/request_permission") {
      constexpr int method_not_found = -32'601;
      send(envelope(
          {{"id", id},
           {"error", object_of({{"code", method_not_found}, {"message", "Method not found"}})}}));
    } else if (is_interrupted_) {
      answer_permission(id, nullptr);
    } else if (++asked_ > limits::permissions_per_attempt ||
               requests_.size() == limits::open_tool_calls) {
      worker_output.breach = fmt::format(
          "flooded its supervisor with requests for permission: more than {} at once, or {} in all",
          limits::open_tool_calls, limits::permissions_per_attempt);
    } else {
      requests_.push_back(
          {.id = id,
           .options = member_of(parameters, "options"),
           .request = permission_request_for(member_of(parameters, "toolCall"), worker_output)});
    }
    if (unsent.size() > limits::unread_reply_bytes + (2 * prompt_.size()))
      worker_output.breach = "keeps sending requests, and does not read the replies";
  }

  /// Without an option, the request is cancelled.
  void answer_permission(const Json& id, const Json& option) {
    const auto outcome = option.is_null()
                             ? object_of({{"outcome", "cancelled"}})
                             : object_of({{"outcome", "selected"}, {"optionId", option}});
    send(envelope({{"id", id}, {"result", object_of({{"outcome", outcome}})}}));
  }

  const LaunchContext& launch_;
  std::string prompt_;
  PermissionAsker ask_;
  Instant setup_deadline_ = Instant::clock::now() + limits::acp_setup_timeout;
  Request awaited_{Request::initialize};
  std::string method_;
  std::string session_;
  std::deque<OpenRequest> requests_;
  std::size_t asked_ = 0;
  bool is_interrupted_ = false;
};

}  // namespace

std::unique_ptr<Dialog> open_dialog(const LaunchContext& launch, const std::string& prompt,
                                    const PermissionAsker& ask) {
  return std::make_unique<Client>(launch, prompt, ask);
}

}  // namespace meshledger::workers::acp
