#include "mcp/executor/tool_executor.hpp"

#include <algorithm>
#include <exception>

#include "mcp/executor/masking.hpp"
#include "mcp/executor/repository_scope.hpp"
#include "mcp/input/validation.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

Outcome<Credentials> credentials_of(const Request& request, const Keyring& keyring,
                                    const mesh::History& history) {
  if (!request.signer) {
    const auto token = Arguments{request.arguments}.find<std::string>("token");
    return keyring.identify(history, token, request.tool.outsider, request.session);
  }
  const auto caller = mesh::identify(history, request.signer);
  if (!caller) return caller.refusal();
  return Credentials{.caller = *caller};
}

/// Has the reply say so, if by then the replica is cut off from its cluster.
void report_staleness(Request& request, const eventlog::Log& log) {
  request.reply = [reply = std::move(request.reply), &log,
                   is_read = !request.tool.writes()](Answer answer) {
    const auto staleness = log.staleness();
    if (staleness && answer) {
      set_member(*answer, "may_be_stale", *staleness);
    } else if (staleness && is_read) {
      auto refusal = answer.refusal();
      refusal.facts.emplace_back("may_be_stale", *staleness);
      answer = std::move(refusal);
    }
    reply(std::move(answer));
  };
}

}  // namespace

void ToolExecutor::submit(Request request) {
  auto refusal = services_.tool_filter.check_allowed(request.tool);
  if (!refusal) refusal = validate(request.arguments, request.tool.input);
  if (refusal) {
    request.reply(*std::move(refusal));
    return;
  }
  if (request.tool.may_wait && pending_calls_.size() >= limits::waiting_calls) {
    request.reply(
        refuse(Refusal::busy, "{} calls are waiting; wait for one", pending_calls_.size()));
    return;
  }
  if (services_.log.binding() && !std::holds_alternative<Advice>(request.tool.handler))
    report_staleness(request, services_.log);
  dispatch(request);
}

void ToolExecutor::dispatch(Request& request) {
  if (!is_writing()) services_.working_directory.follow();
  guarded(
      [&] {
        std::visit([&](const auto& handler) { serve(request, handler); }, request.tool.handler);
      },
      [&](const Refusal& failure) {
        abandon_batch(failure);
        // A request that went to wait has taken its reply along.
        if (request.reply) request.reply(failure);
      });
  // Workers are not kept from starting or stopping for the sake of a shared commit.
  if (!uncommitted_.empty() && uncommitted_.back().on_commit) commit();
}

void ToolExecutor::catch_up() {
  commit();
  services_.log.refresh();
}

AfterReply ToolExecutor::after_reply() {
  return [this](std::function<void()> work) { follow_ups_.push_back(std::move(work)); };
}

void ToolExecutor::follow_up() {
  commit();
  for (const auto& work : std::exchange(follow_ups_, {})) {
    attempt(work, services_.warn);
    has_projection_work_ = true;
  }
}

void ToolExecutor::project_some() {
  commit();
  has_projection_work_ = false;
  attempt([this] { has_projection_work_ = services_.store.advance(); }, services_.warn);
  has_words_to_index_ = true;
}

Duration ToolExecutor::poll_timeout(bool is_idle) const {
  if (is_writing()) return {};
  const Duration for_waiters{milliseconds_until(pending_calls_.next_look())};
  if (!has_projection_work_ && !has_words_to_index_) return for_waiters;
  return is_idle ? Duration{} : std::min(for_waiters, limits::idle_pause);
}

void ToolExecutor::use_idle_time() {
  if (has_projection_work_) {
    project_some();
  } else if (std::exchange(has_words_to_index_, false)) {
    commit();
    attempt([this] { has_words_to_index_ = services_.store.advance_index(); }, services_.warn);
  }
}

Answer ToolExecutor::call(const Tool& tool, Json arguments) {
  std::optional<Answer> result;
  submit({.tool = tool, .arguments = std::move(arguments), .reply = [&result](Answer answer) {
            result = std::move(answer);
          }});
  commit();
  while (!result) {
    wait_for_input({jobs_.descriptor(), pending_calls_.descriptor()}, pending_calls_.next_look());
    jobs_.deliver();
    pending_calls_.answer_due();
  }
  return *std::move(result);
}

Outcome<std::vector<Event>> ToolExecutor::call(const mesh::Rule& rule,
                                               const std::optional<Signer>& signer) {
  Outcome<std::vector<Event>> outcome{std::vector<Event>{}};
  const auto decide = [&rule](Call& /*call*/, const mesh::CommandContext& context) {
    return rule(context);
  };
  const auto keep_events = [&outcome](const Call& /*call*/, const mesh::Accepted& accepted) {
    outcome = accepted.events;
    return JsonObject{};
  };
  const Tool tool{.name = "command",
                  .toolsets = {},
                  .description = "",
                  .handler = Command{.decide = decide, .answer = keep_events}};
  Request request{.tool = tool,
                  .arguments = to_json(JsonObject{}),
                  .reply =
                      [&outcome](const Answer& answer) {
                        if (!answer) outcome = answer.refusal();
                      },
                  .signer = signer};
  dispatch(request);
  commit();
  return outcome;
}

Outcome<Call> ToolExecutor::open_call(Request& request, const eventlog::Snapshot& log) {
  const mesh::Present present{log};
  const Arguments arguments{request.arguments};
  const auto& services = services_for(request);
  const auto credentials = credentials_of(request, services.keyring, present);
  if (!credentials) return credentials.refusal();
  if (auto refusal = check_reviewer_may_call(present, credentials->caller, request.tool.toolsets))
    return *refusal;
  request.key = credentials->caller.key;
  const auto addresses = services.address_book(present, credentials->caller);
  if (auto refusal =
          resolve_arguments(request.arguments, request.tool.input, *credentials, addresses))
    return *refusal;
  auto scope = scope_of(request.tool, arguments, addresses.scope(), services);
  if (!scope) return scope.refusal();
  if (credentials->caller.actor.kind == ActorKind::worker && request.tool.writes()) {
    if (auto refusal = mask_secrets(request.arguments, request.tool.input,
                                    services.worker_settings.environment))
      return *refusal;
  }
  return Call{.services = services,
              .arguments = arguments,
              .caller = credentials->caller,
              .secret = credentials->secret,
              .scope = std::move(*scope),
              .after_reply = after_reply(),
              .session = request.session};
}

void ToolExecutor::serve(Request& request, const Query& query) {
  catch_up();
  auto call = open_call(request, services_.log.read());
  deliver(request, call ? query.answer(*call) : call.refusal());
}

void ToolExecutor::serve(Request& request, const Job& job) {
  catch_up();
  const auto call = open_call(request, services_.log.read());
  if (!call) {
    request.reply(call.refusal());
    return;
  }
  if (jobs_.running() >= limits::running_jobs) {
    request.reply(
        refuse(Refusal::busy, "{} long calls are running; wait for one", jobs_.running()));
    return;
  }
  const auto work =
      job.prepare == nullptr ? counted_pass(job, call->scope, request) : job.prepare(*call);
  if (!work) {
    request.reply(work.refusal());
    return;
  }
  start_job(request, *work);
}

Job::Work ToolExecutor::counted_pass(const Job& job, const mesh::Scope& scope,
                                     const Request& request) {
  return [this, job, scope, tell = request.progress("")](const Job::Client& client) -> Answer {
    return job.run(services_.log, services_.worker_settings.environment, scope,
                   [&](std::uint64_t done, std::uint64_t total) {
                     if (client.has_cancelled()) throw std::runtime_error{"the call was cancelled"};
                     jobs_.post([tell, done, total] { tell(done, total); });
                   });
  };
}

void ToolExecutor::start_job(const Request& request, const Job::Work& work) {
  jobs_.start([this, work, request](const std::stop_token& closing) -> Jobs::Handler {
    std::uint64_t reports = 0;
    const auto has_cancelled = [&] {
      return closing.stop_requested() || request.cancelled.stop_requested();
    };
    const auto tell = [&](const std::string& news) {
      jobs_.post(
          [progress = request.progress, news, done = ++reports] { progress(news)(done, 0); });
    };
    try {
      return [reply = request.reply,
              answer = work({.has_cancelled = has_cancelled, .tell = tell})] { reply(answer); };
    } catch (const std::exception&) {
      return [reply = request.reply, failure = std::current_exception()] {
        guarded([&] { std::rethrow_exception(failure); }, reply);
      };
    }
  });
}

void ToolExecutor::serve(Request& request, const Advice& advice) {
  commit();
  request.reply(advice.give(request.arguments));
}

void ToolExecutor::deliver(Request& request, Result result) {
  if (auto* wait = std::get_if<Wait>(&result)) {
    pending_calls_.add(std::move(request), std::move(*wait));
  } else if (auto* refusal = std::get_if<Refusal>(&result)) {
    request.reply(std::move(*refusal));
  } else {
    request.reply(std::get<JsonObject>(std::move(result)));
  }
}

}  // namespace meshledger::mcp
