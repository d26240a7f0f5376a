#include "mcp/tools/routing/backlog.hpp"

#include <algorithm>

#include "mcp/tools/routing/recommendation.hpp"

namespace meshledger::mcp::advice {
namespace {

using namespace schemas;

constexpr std::string_view planner_version = "meshfleet.speculative-backlog.v0.1";

InputSchema quality_tags() { return tokens(0, 32); }

InputSchema backlog_task() {
  auto approval = closed({required("state", one_of({"approved", "not_approved"}), ""),
                          required("approval_ref", token(128), "").when("state", "approved")});
  auto artifact =
      closed({required("source_material", one_of({"text_only", "caller_attested_rights"}), ""),
              required("review_scope", one_of({"private_review_only"}), ""),
              required("human_release_required", always(true), "")});
  return closed({required("task_id", token(128), "A unique id."),
                 required("kind",
                          one_of({"benchmark", "reusable_asset", "code_review", "test_generation",
                                  "video_candidate"}),
                          "The kind of work."),
                 required("priority", integer(0, 100),
                          "The task with the highest priority goes first."),
                 required("speculative_approval", std::move(approval),
                          "A task that is not approved is blocked."),
                 required("required_quality_tags", quality_tags(),
                          "A candidate must have all of these quality_tags."),
                 optional("artifact", std::move(artifact), "Conditions on what the task produces."),
                 required("route", task_schema(),
                          "What the task needs, like task in recommend_route.")})
      .where("artifact", "is required for a reusable_asset or a video_candidate", [](Field task) {
        return task["artifact"].is_present() ||
               (task["kind"] != "reusable_asset" && task["kind"] != "video_candidate");
      });
}

/// Of every list: words, candidates or tasks.
void sort_lists(Json& json) {
  if (json.is_object()) {
    for (auto& member : as_object(json)) sort_lists(member.second);
  } else if (!items_in(json).empty()) {
    auto& items = as_array(json);
    std::ranges::for_each(items, sort_lists);
    const Field first{items.front()};
    const auto* id = first["task_id"].is_present() ? "task_id" : "candidate_id";
    const auto* key = first.string() ? "" : id;
    items = sorted(std::move(items), key);
  }
}

/// The same for two inputs that differ only in their order.
std::string canonical_hash_of(Json input) {
  sort_lists(input);
  return hash_of(with_sorted_keys(input));
}

JsonArray queue_of(JsonArray tasks) {
  std::ranges::sort(tasks, {}, [](const Json& task) {
    return std::pair{-as_integer(task.at("priority")), text_in(task.at("task_id"))};
  });
  return tasks;
}

struct Planner {
  const Json& input;
  std::vector<mesh::advice::Candidate> candidates = candidates_in(input.at("candidates"));
  JsonArray proposed{};
  JsonArray blocked{};

  void add(const Json& task) {
    auto row = object_of(
        {{"task_id", task.at("task_id")}, {"queue_index", proposed.size() + blocked.size()}});
    const auto block = [&](std::string_view code, JsonArray exclusions) {
      blocked.emplace_back(
          object_of({{"reason_codes", std::vector{code}},
                     {"candidate_exclusions", sorted(std::move(exclusions), "candidate_id")}},
                    std::move(row)));
    };
    const auto& approval = member_at(task, {"speculative_approval", "approval_ref"});
    if (approval.is_null()) {
      block("SPECULATIVE_APPROVAL_REQUIRED", {});
    } else if (const auto ranking = ranking_for(task); ranking.ranked.empty()) {
      block("NO_ELIGIBLE_CANDIDATES", excluded_rows(ranking, input.at("candidates")));
    } else {
      const auto most = Arguments{input}.find<std::size_t>("candidate_limit").value_or(3);
      auto rankings = ranked_rows(ranking, input.at("candidates"), most);
      JsonArray ids;
      for (const auto& ranked : rankings) ids.push_back(ranked.at("candidate_id"));
      proposed.emplace_back(object_of({{"approval_ref", approval},
                                       {"candidate_ids", std::move(ids)},
                                       {"rankings", std::move(rankings)},
                                       {"reason_codes", mesh::advice::Codes{"CAPACITY_UNMODELED"}}},
                                      picked(task, {"kind", "priority"}, std::move(row))));
    }
  }

  mesh::advice::Ranking ranking_for(const Json& task) const {
    auto needs = task_in(task.at("route"));
    for (const auto& tag : items_in(task.at("required_quality_tags")))
      needs.quality_tags.emplace(text_in(tag));
    return rank(needs, candidates, preferred_time_in(input));
  }
};

}  // namespace

InputSchema backlog_input() {
  auto evidence = evidence_properties();
  evidence.push_back(required("quality_tags", quality_tags(), "The standards that it meets."));
  return closed(
      {required("version", one_of({planner_version}), "The version of the input's format."),
       required("candidates", candidates_with(std::move(evidence)),
                "Where tasks could run. One candidate may serve many tasks."),
       required("tasks", list_of(backlog_task(), 1, 64).distinct("task_id"), "The backlog."),
       optional("candidate_limit", integer(1, 8), "How many to rank for a task. By default, 3."),
       optional("preference", preference_schema(),
                "Breaks ties between candidates. It never reorders tasks.")});
}

JsonObject plan_backlog(const Json& input) {
  auto plan = object_of({{"planner_version", planner_version},
                         {"supplied_input_sha256", canonical_hash_of(input)},
                         {"projection", true}});
  if (const auto& preference = member_of(input, "preference"); preference.is_object())
    set_member(plan, "preference", object_of({{"evidence_only", true}}, as_object(preference)));

  Planner planner{.input = input};
  for (const auto& task : queue_of(items_in(input.at("tasks")))) planner.add(task);
  return object_of(
      {{"proposed", std::move(planner.proposed)},
       {"blocked", std::move(planner.blocked)},
       {"capacity", object_of({{"mode", "unmodeled"}, {"status", "unknown"}})},
       {"effects", none_of({"polled", "read_credentials", "inferred_provider", "allocated_pool",
                            "reserved_capacity", "scheduled", "spent_budget", "sent", "published",
                            "used_external_identity"},
                           no_effects())}},
      std::move(plan));
}

}  // namespace meshledger::mcp::advice
