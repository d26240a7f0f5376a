#include "mesh/approvers/rules.hpp"

#include "mesh/core/event_indexer.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/replay/redecide.hpp"
#include "schema/names.hpp"

namespace meshledger::mesh {
namespace {

using Enrolment = Fact<ApproverEnrolled>;

bool is_released(const History& history, const Enrolment& enrolment) {
  const auto release = history.last(keys::releases(enrolment.name));
  return release && release->position > enrolment.position;
}

std::optional<Enrolment> last_unreleased(const History& history, const Key<ApproverEnrolled>& key) {
  auto enrolment = history.last(key);
  return enrolment && !is_released(history, *enrolment) ? enrolment : std::nullopt;
}

std::optional<Refusal> check_caller(const RuleContext& context) {
  if (context.caller.actor == Actor::the_operator()) return std::nullopt;
  return refuse(Refusal::not_allowed, "only the operator may enrol or release a person");
}

std::optional<Refusal> check_approver_kind(const History& history,
                                           const ApproverEnrolled& approver) {
  if (const auto earlier = history.last(keys::enrolments(approver.key));
      earlier && earlier->is_machine != approver.is_machine) {
    return refuse(Refusal::id_taken, "that key was a {}'s, and {} needs a new one",
                  earlier->is_machine ? "machine" : "person", approver.name);
  }
  if (const auto earlier = history.last(keys::enrolments(approver.name));
      earlier && earlier->is_machine && !approver.is_machine) {
    return refuse(Refusal::id_taken, "{} was a machine's name; a person needs another",
                  approver.name);
  }
  return std::nullopt;
}

}  // namespace

Decision decide(const RuleContext& context, const Enrol& command) {
  const auto& history = context.history;
  const auto& [name, key, is_machine] = command.approver;
  if (auto refusal = check_caller(context)) return *refusal;
  if (auto refusal = check_name(name.str())) return *refusal;
  const auto is_present = [&](const AgentJoined& member) {
    return !has_left(history, member.agent);
  };
  if (is_known(history, name) || history.last_that(keys::joins_named(name.str()), is_present))
    return refuse(Refusal::id_taken, "the ledger already has a person or an agent called {}", name);
  if (is_issued(history, key))
    return refuse(Refusal::id_taken, "that key is another's, and {} needs one of their own", name);
  if (auto refusal = check_approver_kind(history, command.approver)) return *refusal;
  return emit(command.approver);
}

Decision decide(const RuleContext& context, const Release& command) {
  if (auto refusal = check_caller(context)) return *refusal;
  if (!approver_named(context.history, command.name))
    return refuse(Refusal::unknown_agent, "{} is not an enrolled approver", command.name);
  return emit(ApproverReleased{command.name});
}

std::optional<Enrolment> approver_named(const History& history, const AgentId& name) {
  return last_unreleased(history, keys::enrolments(name));
}

std::optional<Enrolment> approver_with(const History& history, const Signer& key) {
  return last_unreleased(history, keys::enrolments(key));
}

std::vector<Enrolment> approvers_in(const History& history) {
  auto enrolments = history.all(keys::enrolments());
  std::erase_if(enrolments, [&](const Enrolment& each) { return is_released(history, each); });
  return enrolments;
}

Actor actor_of(const ApproverEnrolled& approver) {
  return approver.is_machine ? Actor::machine(approver.name) : Actor::person(approver.name);
}

std::string approver_label(const AgentId& name, bool is_machine) {
  return is_machine ? name.str() + " (machine)" : name.str();
}

IndexChanges EventIndexer::operator()(const ApproverEnrolled& event) const {
  return {.added = {keys::enrolments(event.name), keys::enrolments(event.key)}};
}

IndexChanges EventIndexer::operator()(const ApproverReleased& event) const {
  return {.added = {keys::releases(event.name)}};
}

Decision Redecider::operator()(const ApproverEnrolled& event) const {
  return decide(context, Enrol{event});
}

Decision Redecider::operator()(const ApproverReleased& event) const {
  return decide(context, Release{event.name});
}

}  // namespace meshledger::mesh
