#include "mesh/attempts/permissions.hpp"

#include "mesh/attempts/rules.hpp"
#include "mesh/core/event_indexer.hpp"
#include "mesh/replay/redecide.hpp"

namespace meshledger::mesh {
namespace {

const Tag<PermissionDecided> permissions_tag{'p', 'd'};

bool has_its_ground(const History& history, const PermissionDecided& decision) {
  const auto& id = decision.question;
  const auto question = id ? history.last(keys::message(*id)) : std::nullopt;
  if (id && (!question || question->sender != decision.agent)) return false;
  if (decision.ground == PermissionGround::person) return question.has_value();
  return decision.ground == PermissionGround::access ? !question : !decision.is_allowed;
}

}  // namespace

Key<PermissionDecided> keys::permissions(const AgentId& agent) {
  return {permissions_tag, {agent.str()}};
}

Decision decide(const RuleContext& context, const RecordPermission& command) {
  const auto& decision = command.decision;
  if (auto refusal = check_report_on(context, decision.attempt, decision.agent)) return *refusal;
  if (!is_running(context.history, decision.attempt))
    return refuse(Refusal::wrong_status, "attempt {} is not running", decision.attempt);
  if (!has_its_ground(context.history, decision))
    return refuse(Refusal::false_evidence, "that answer does not fit its ground or its question");
  return emit(decision);
}

IndexChanges EventIndexer::operator()(const PermissionDecided& event) const {
  return {.added = {keys::permissions(event.agent)}};
}

Decision Redecider::operator()(const PermissionDecided& event) const {
  return decide(context, RecordPermission{event});
}

}  // namespace meshledger::mesh
