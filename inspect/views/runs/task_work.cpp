#include "inspect/views/runs/task_work.hpp"

#include "inspect/views/test_views.hpp"
#include "mesh/revisions/rules.hpp"
#include "platform/formats/json/json.hpp"

namespace meshledger::inspect {
namespace {

projections::Assessment assessment_of(const mesh::History& history, const mesh::Task& task) {
  const auto ending = task.worker_ending(history);
  return ending ? projections::assessment_of(history, *ending) : projections::Assessment{};
}

std::size_t revisions_of(const mesh::History& history, const mesh::Task& task) {
  const auto& state = task.state;
  if (!state.agent) return 0;
  const auto then = mesh::has_worker(state.to) ? history : history.before(state.position);
  return then.positions(mesh::keys::revisions(*state.agent)).size();
}

}  // namespace

JsonObject with_work_of(const mesh::History& history, const mesh::Task& task, JsonObject json,
                        std::size_t characters) {
  if (const auto count = revisions_of(history, task); count > 0)
    set_member(json, "revisions", count);
  return with_assessment(assessment_of(history, task), std::move(json), characters);
}

std::string work_in_brief(const mesh::History& history, const mesh::Task& task) {
  return assessment_in_brief(assessment_of(history, task), revisions_of(history, task));
}

}  // namespace meshledger::inspect
