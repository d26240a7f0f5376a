#include "landing/judging/request.hpp"

#include "mesh/revisions/rules.hpp"
#include "mesh/runs/keys.hpp"

namespace meshledger::landing {
namespace {

std::string criteria_in(const std::vector<Text>& criteria) {
  std::string text = criteria.empty() ? "" : "\n\nIt is done when:";
  for (const auto& criterion : criteria) text += fmt::format("\n- {}", criterion.content());
  return text;
}

}  // namespace

std::string first_request_of(const mesh::History& history, const AgentId& agent) {
  std::string request{history.known(mesh::keys::agent(agent), Reading::with_text).prompt.content()};
  if (const auto start = history.last(mesh::keys::task_move(agent))) {
    request += criteria_in(
        history.known(mesh::keys::task(start->task), Reading::with_text).brief.acceptance_criteria);
  }
  return request;
}

std::string request_of(const mesh::History& history, const AgentId& agent) {
  auto request = first_request_of(history, agent);
  for (const auto& revision : history.all(mesh::keys::revisions(agent), Reading::with_text)) {
    if (!mesh::is_automatic(revision.cause))
      request += fmt::format("\n\nAsked later:\n{}", revision.note.content());
  }
  return request;
}

std::string request_of(const mesh::History& history, const RunId& run) {
  const auto terms = history.known(mesh::keys::run(run), Reading::with_text);
  if (!terms.goal) return std::string{terms.title.value_or(Text{}).content()};
  return fmt::format("{}{}", terms.goal->statement.content(),
                     criteria_in(terms.goal->success_criteria));
}

}  // namespace meshledger::landing
