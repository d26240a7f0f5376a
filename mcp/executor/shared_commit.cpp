// The part of ToolExecutor that decides commands, and commits those that came together at once.

#include <algorithm>
#include <set>

#include "mcp/executor/tool_executor.hpp"
#include "mesh/messages/signatures.hpp"
#include "schema/limits.hpp"
#include "workers/budgets/admission.hpp"
#include "workers/budgets/daily.hpp"

namespace meshledger::mcp {
namespace {

std::optional<mesh::Idempotency> idempotency_of(const Request& request) {
  const Arguments arguments{request.arguments};
  const auto key = arguments.find<std::string>("idempotency_key");
  if (!key) return std::nullopt;
  return mesh::Idempotency{
      .tool = std::string{request.tool.name}, .key = *key, .fingerprint = arguments.fingerprint()};
}

/// What is to run once the call's events are durable, if anything.
std::function<void()> aftermath_of(Call& call) {
  if (!call.needs_dispatcher) return std::move(call.on_commit);
  return [&dispatcher = call.services.dispatcher, own = std::move(call.on_commit)] {
    if (own) own();
    dispatcher.advance();
  };
}

void withdraw(std::vector<Path>& staged_paths) {
  std::error_code absent;
  for (const auto& path : std::exchange(staged_paths, {}))
    std::filesystem::remove_all(path, absent);
}

void refresh_daily_budget(const Services& services) {
  try {
    workers::copy_daily_budget(services.log, services.directory,
                               services.worker_settings.environment);
  } catch (const std::invalid_argument&) {
    return;  // The last copy stands, and a worker that could spend anything fails on the mistake.
  }
}

Decision decide_within_budgets(const Command::Decide& decide, Call& call,
                               const mesh::CommandContext& context) {
  auto decision = decide(call, context);
  if (!decision) return decision;
  const auto& services = call.services;
  auto refusal = workers::check_admissible(context, *decision, services.log.folder(),
                                           services.worker_settings);
  if (!refusal) return decision;
  withdraw(call.staged_paths);
  return *std::move(refusal);
}

}  // namespace

void ToolExecutor::serve(Request& request, const Command& command) {
  auto rule = command.decide;
  if (request.tool.is_open_world) {
    commit();
    refresh_daily_budget(services_for(request));
  }
  if (command.prepare != nullptr) {
    catch_up();
    rule = command.prepare(services_for(request), Arguments{request.arguments});
  }
  if (!batch_) {
    batch_.emplace(services_.log.write());
    locked_at_ = std::chrono::steady_clock::now();
  }
  auto original_arguments = services_.log.binding() ? request.arguments : Json{};
  // Even a refusal waits for the commit, since it may rest on the commands before it.
  uncommitted_.push_back({.request = std::move(request),
                          .command = &command,
                          .rule = std::move(rule),
                          .original_arguments = std::move(original_arguments)});
  decide(uncommitted_.back(), *batch_);
}

void ToolExecutor::decide(Uncommitted& entry, eventlog::Batch& batch) {
  entry.start = batch.end();
  entry.mail_key.reset();
  auto call = open_call(entry.request, batch);
  entry.result = call ? execute(entry, *call, batch) : call.refusal();
  entry.on_commit = std::holds_alternative<Refusal>(entry.result) ? nullptr : aftermath_of(*call);
  if (call) entry.staged_paths = std::move(call->staged_paths);
}

Result ToolExecutor::execute(Uncommitted& entry, Call& call, eventlog::Batch& batch) {
  const auto& command = *entry.command;
  const auto accepted =
      mesh::execute(batch, call.caller,
                    std::bind_front(decide_within_budgets, std::cref(entry.rule), std::ref(call)),
                    idempotency_of(entry.request));
  if (accepted) {
    has_projection_work_ = true;
    // The request that it repeats may have ended in doubt, before anything was started.
    const bool is_repeat = batch.end() == entry.start && !accepted->events.empty();
    if (accepted->has_scheduler_steps || (is_repeat && services_.log.binding()))
      call.needs_dispatcher = true;
    if (!is_repeat && std::ranges::any_of(accepted->events, mesh::is_agents_mail))
      entry.mail_key = mesh::MailKey::of(call.caller, call.secret);
    return command.answer(call, *accepted);
  }
  if (command.refusal_as_result != nullptr) {
    const mesh::RuleContext context{
        .history = mesh::History{batch}, .caller = call.caller, .now = batch.now()};
    if (auto result = command.refusal_as_result(call, context, accepted.refusal()))
      return *std::move(result);
  }
  return accepted.refusal();
}

bool ToolExecutor::is_commit_due() const {
  return is_writing() && std::chrono::steady_clock::now() - locked_at_ >= limits::commit_window;
}

void ToolExecutor::commit() {
  // Whoever is given a reply may submit more.
  while (batch_) commit(*batch_);
}

void ToolExecutor::commit(eventlog::Batch& batch) {
  guarded(
      [&] {
        sign_mail(batch);
        services_.log.commit(std::move(batch), std::bind_front(&ToolExecutor::decide_again, this));
      },
      [this](const Refusal& failure) { abandon_batch(failure); });
  batch_.reset();
  for (auto& entry : std::exchange(uncommitted_, {})) {
    if (entry.on_commit) attempt(entry.on_commit, services_.warn);
    deliver(entry.request, std::move(entry.result));
  }
}

void ToolExecutor::decide_again(eventlog::Batch& batch) {
  for (auto& entry : uncommitted_) {
    withdraw(entry.staged_paths);
    entry.request.arguments = entry.original_arguments;
    decide(entry, batch);
  }
  sign_mail(batch);
}

void ToolExecutor::sign_mail(eventlog::Batch& batch) {
  std::set<AgentId> have_signed;
  for (const auto& entry : uncommitted_) {
    if (entry.mail_key && have_signed.insert(entry.mail_key->agent).second)
      services_.mail_signer->sign(batch, *entry.mail_key, entry.start);
  }
}

void ToolExecutor::abandon_batch(const Refusal& failure) {
  batch_.reset();
  if (failure.code == Refusal::outcome_unknown &&
      std::ranges::any_of(uncommitted_,
                          [](const auto& entry) { return entry.on_commit != nullptr; }))
    services_.dispatcher.advance_later();
  for (auto& entry : std::exchange(uncommitted_, {})) {
    if (failure.code == Refusal::cluster_unreachable) withdraw(entry.staged_paths);
    entry.request.reply(failure);
  }
}

}  // namespace meshledger::mcp
