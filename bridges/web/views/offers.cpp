#include "bridges/web/views/offers.hpp"

#include <algorithm>

#include "bridges/web/views/views.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/landing/landing.hpp"
#include "mesh/messages/people.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/runs/graph.hpp"
#include "mesh/runs/scheduler/briefs.hpp"
#include "platform/formats/json/json.hpp"
#include "schema/limits.hpp"

namespace meshledger::web {
namespace {

/// Each action's name, and whether it is offered.
using Conditions = std::initializer_list<std::pair<std::string_view, bool>>;

JsonObject offers_of(std::string_view name, JsonObject subject, Conditions conditions) {
  std::vector<std::string_view> actions;
  for (const auto& [action, is_offered] : conditions) {
    if (is_offered) actions.push_back(action);
  }
  return object_of(
      {{"name", preview_of(name)}, {"subject", std::move(subject)}, {"actions", actions}});
}

bool reads_mail(const mesh::History& history, const AgentId& agent) {
  return history.has(mesh::keys::agent(agent)) ? mesh::is_live(mesh::status_of(history, agent))
                                               : !mesh::has_left(history, agent);
}

bool is_in_active_run(const mesh::History& history, const FleetId& fleet) {
  const auto run = mesh::Run::load(history, fleet);
  return run && mesh::is_active(run->status);
}

/// Whether the worker has ended in a worktree, whose work has neither landed nor been discarded.
bool has_open_change(const mesh::History& history, const AgentSpawned& worker) {
  return worker.isolation == Isolation::worktree && !worker.review_council &&
         mesh::last_ending_of(history, worker.agent) &&
         !mesh::check_unsettled(history, worker.agent);
}

bool has_work_to_land(const mesh::History& history, const AgentSpawned& worker) {
  if (!has_open_change(history, worker)) return false;
  const auto worktree = mesh::last_worktree_of(history, worker.agent);
  return worktree && worktree->changed_count > 0 &&
         mesh::is_finished_work(history, {.agent = worker.agent, .commit = worktree->commit});
}

bool is_in_landing_queue(const mesh::History& history, const std::string& source) {
  const auto terms = history.last(mesh::keys::landings_of(source));
  return terms && !mesh::has_ended(mesh::Landing::of(history, *terms).stage());
}

bool has_task_to_retry(const mesh::History& history, const RunId& run) {
  const auto opened = mesh::Run::known(history, run);
  return history
      .last_that(mesh::keys::tasks(opened.graph),
                 [&](const TaskAdded& task) {
                   return mesh::Task::known(history, task.task).may_be_retried();
                 })
      .has_value();
}

/// Each of these gives null if the log has no such thing.
Json offers_on(const mesh::History& history, const FleetId& fleet) {
  const auto created = history.last(mesh::keys::fleet(fleet));
  if (!created) return nullptr;
  JsonArray readers;
  for (const auto& [agent, label] : mesh::members_of(history, fleet)) {
    if (reads_mail(history, agent) && std::ssize(readers) < limits::drawn_agents)
      readers.emplace_back(object_of({{"id", agent}, {"name", preview_of(label)}}));
  }
  const auto any_worker = [&](const auto& is_wanted) {
    return history.last_that(mesh::keys::members(fleet), is_wanted).has_value();
  };
  const bool is_run = history.has(mesh::keys::run(fleet));
  const bool is_at_work =
      is_in_active_run(history, fleet) || any_worker([&](const AgentSpawned& worker) {
        return mesh::is_live(mesh::status_of(history, worker.agent));
      });
  const bool may_land = is_run && !is_at_work && !is_in_landing_queue(history, fleet.str()) &&
                        any_worker(std::bind_front(has_work_to_land, std::cref(history)));
  const auto name = created->name.value_or(short_form(fleet.str()));
  auto offers = offers_of(fmt::format("{} {}", is_run ? "run" : "fleet", name),
                          object_of({{"fleet_id", fleet}}),
                          {{"land", may_land},
                           {"retry", is_run && has_task_to_retry(history, fleet)},
                           {"send", !readers.empty()},
                           {"cancel", is_at_work}});
  return to_json(object_of({{"readers", std::move(readers)}}, std::move(offers)));
}

Json offers_on(const mesh::History& history, const AgentId& agent) {
  const auto fleet = mesh::fleet_of(history, agent);
  if (!fleet) return nullptr;
  const auto worker = history.last(mesh::keys::agent(agent));
  const bool is_reading = reads_mail(history, agent);
  const bool is_free = worker && !is_in_active_run(history, *fleet);
  // A run's worker is retried as its task, and a reviewer by whoever asked for the review.
  const bool may_retry = worker && !is_reading && !worker->review_council &&
                         !history.has(mesh::keys::run(*fleet)) &&
                         mesh::status_of(history, agent) != AgentStatus::complete;
  return to_json(offers_of(mesh::name_or_role_of(history, agent),
                           object_of({{"fleet_id", *fleet}, {"agent_id", agent}}),
                           {{"land", worker && is_free && has_work_to_land(history, *worker) &&
                                         !is_in_landing_queue(history, agent.str())},
                            {"revise", worker && is_free && has_open_change(history, *worker)},
                            {"retry", may_retry},
                            {"send", is_reading},
                            {"cancel", worker && is_reading}}));
}

Json offers_on(const mesh::History& history, const TaskId& id) {
  const auto task = mesh::Task::load(history, id, Reading::with_text);
  if (!task) return nullptr;
  return to_json(
      offers_of(mesh::title_of(*task), object_of({{"fleet_id", task->terms.run}, {"task_id", id}}),
                {{"retry", task->may_be_retried()}, {"cancel", !mesh::has_ended(task->phase())}}));
}

Json offers_on(const mesh::History& history, const MessageId& id) {
  const auto message = history.last(mesh::keys::message(id));
  if (!message) return nullptr;
  const bool is_open = mesh::is_to_person(history, *message) &&
                       !history.has(mesh::keys::acknowledgement(id, message->recipients.front()));
  return to_json(offers_of(mesh::name_or_role_of(history, message->sender),
                           object_of({{"fleet_id", message->fleet}, {"message_id", id}}),
                           {{"answer", is_open}}));
}

Json offers_on_concern(const mesh::History& history, const Json& concern) {
  const auto id = [&](std::string_view key) {
    return std::string{text_in(member_of(concern, key))};
  };
  if (const MessageId message{id("message_id")}; !message.str().empty())
    return offers_on(history, message);
  if (const TaskId task{id("task_id")}; !task.str().empty()) return offers_on(history, task);
  return offers_on(history, AgentId{id("agent_id")});
}

}  // namespace

void add_offers(JsonObject& view, const mesh::History& history, const std::string& id,
                const TaskId& task) {
  for (auto offers : {offers_on(history, FleetId{id}), offers_on(history, AgentId{id}),
                      offers_on(history, MessageId{id})}) {
    if (!offers.is_null()) set_member(view, "offers", std::move(offers));
  }
  // A change that is shown by its landing or its council is still its one author's to revise.
  if (const auto& authors = items_in(member_of(view, "agent_ids")); authors.size() == 1)
    set_member(view, "offers", offers_on(history, AgentId{std::string{text_in(authors.front())}}));
  if (auto* concerns = find_member(view, "concerns")) {
    for (auto& concern : as_array(*concerns))
      set_member(as_object(concern), "offers", offers_on_concern(history, concern));
  }
  if (auto* panel = find_member(view, "task"); panel != nullptr && panel->is_object())
    set_member(as_object(*panel), "offers", offers_on(history, task));
}

}  // namespace meshledger::web
