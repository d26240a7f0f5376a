#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "eventlog/log.hpp"
#include "mesh/core/command_context.hpp"

namespace meshledger::mesh {

using Rule = std::function<Decision(const CommandContext&)>;

/// Makes a request safe to repeat. Keys are scoped by actor and tool.
struct Idempotency {
  std::string tool;
  std::string key;
  /// Equal for two requests exactly when their arguments are.
  std::string fingerprint;
};

/// A command that was accepted, now or on an earlier request with the same key.
struct Accepted {
  /// The ledger as the command and its scheduler steps left it, and the command's time.
  CommandContext after;
  /// What the rule emitted, which may be nothing.
  std::vector<Event> events;
  /// The scheduler has just taken steps on it, which may have queued or stopped workers.
  bool has_scheduler_steps = false;

  /// For a rule that always emits an event of this kind.
  template <class Kind>
  const Kind& first() const {
    return *all<Kind>().at(0);
  }

  template <class Kind>
  std::vector<const Kind*> all() const {
    std::vector<const Kind*> bodies;
    for (const auto& event : events) {
      if (const auto* body = std::get_if<Kind>(&event.body)) bodies.push_back(body);
    }
    return bodies;
  }
};

/// The one way into the log: decide on the batch as it stands, and append what was decided and what
/// follows from it for task graphs. A refusal leaves the batch untouched and reserves no key. The
/// result points into `batch`.
Outcome<Accepted> execute(eventlog::Batch& batch, const Caller& caller, const Rule& rule,
                          const std::optional<Idempotency>& idempotency = std::nullopt);

template <class Command>
Rule rule_for(const Command& command) {
  return [&command](const CommandContext& context) { return decide(context, command); };
}

/// Executes one command that the program itself makes, and that it expects to stand.
template <class Command>
void record(eventlog::Batch& batch, const Command& command) {
  const auto accepted = execute(batch, {.actor = Actor::system()}, rule_for(command));
  if (!accepted) throw std::runtime_error{accepted.refusal().message};
}

/// The same, in a commit of its own.
template <class Command>
void record(eventlog::Log& log, const Command& command) {
  log.transact([&command](eventlog::Batch& batch) { record(batch, command); });
}

}  // namespace meshledger::mesh
