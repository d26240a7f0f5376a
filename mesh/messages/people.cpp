#include "mesh/messages/people.hpp"

#include <algorithm>

#include "mesh/approvers/rules.hpp"
#include "mesh/fleets/fleet.hpp"

namespace meshledger::mesh {
namespace {

namespace tags {
const PresentTag<MessageSent> open_questions{'m', 'q'};
}

PresentKey<MessageSent> questions_to(const AgentId& name) {
  return {tags::open_questions, {name.str()}};
}

PresentKey<MessageSent> question_to(const AgentId& name, const MessageId& message) {
  return {tags::open_questions, {name.str(), message.str()}};
}

/// Agents have UUIDs, and people have names. The index cannot know more of who is enrolled.
bool may_be_person(const AgentId& id) {
  const auto& text = id.str();
  return text.size() != 36 || text[8] != '-' || text[23] != '-' || !short_id_of(text);
}

bool is_direct(const MessageSent& message) {
  return message.audience == Audience::direct && !message.recipients.empty();
}

}  // namespace

bool is_person(const History& history, const AgentId& id) {
  if (!may_be_person(id)) return false;
  if (id == Actor::the_operator().id) return true;
  const auto approver = approver_named(history, id);
  return approver && !approver->is_machine;
}

bool is_to_person(const History& history, const MessageSent& message) {
  return is_direct(message) && is_person(history, message.recipients.front());
}

bool is_question(const MessageSent& message) {
  return is_direct(message) &&
         (message.type == MessageType::question || message.type == MessageType::request_help);
}

std::vector<Position> open_questions(const Present& present) {
  auto open = present.positions(questions_to(Actor::the_operator().id));
  for (const auto& approver : approvers_in(present)) {
    if (approver.is_machine) continue;
    std::ranges::copy(present.positions(questions_to(approver.name)), std::back_inserter(open));
  }
  std::ranges::sort(open);
  return open;
}

bool is_answer_to(const History& history, const Fact<MessageSent>& question,
                  const Fact<MessageSent>& message) {
  if (message.position <= question.position) return false;
  const bool is_correlated =
      message.correlation && (message.correlation == question.correlation ||
                              message.correlation->str() == question.message.str());
  if (is_to_person(history, question))
    return is_person(history, message.sender) && (is_correlated || !message.correlation);
  return is_correlated && std::ranges::count(question.recipients, message.sender) > 0;
}

std::string name_or_role_of(const History& history, const AgentId& agent) {
  const auto worker = history.last(keys::agent(agent));
  return worker ? worker->role : called(history, agent);
}

void index_questions(const Event& event, eventlog::IndexChanges& changes) {
  if (const auto* sent = std::get_if<MessageSent>(&event.body)) {
    // Nobody waits any more for the answer to an imported one.
    if (is_question(*sent) && may_be_person(sent->recipients.front()) && !event.actor.is_imported())
      changes.added.push_back(question_to(sent->recipients.front(), sent->message));
  } else if (const auto* ack = std::get_if<MessageAcknowledged>(&event.body)) {
    if (may_be_person(ack->agent)) changes.dropped.push_back(question_to(ack->agent, ack->message));
  } else if (const auto* decided = std::get_if<PermissionDecided>(&event.body)) {
    // An answer would now come too late.
    if (decided->question)
      changes.dropped.push_back(question_to(Actor::the_operator().id, *decided->question));
  }
}

}  // namespace meshledger::mesh
