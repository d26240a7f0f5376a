#include <algorithm>

#include "inspect/meshfleet/audit.hpp"
#include "mesh/fleets/models.hpp"
#include "schema/names.hpp"

namespace meshledger::inspect::audit {
namespace {

bool is_live(Field agent) {
  const auto status = agent["status"];
  return status != "complete" && status != "failed" && status != "interrupted";
}

/// What a fleet's agents amount to.
struct Members {
  std::optional<std::string> live;
  bool has_failure = false;
  bool has_interruption = false;
  bool has_crash = false;

  void add(std::string_view name, Field agent) {
    if (is_live(agent) && !live) live = name;
    has_failure |= agent["status"] == "failed";
    has_interruption |= agent["status"] == "interrupted";
    has_crash |= agent["status"] == "interrupted" && agent["stopped_reason"] == "server_crash";
  }

  std::string_view outcome() const {
    if (has_failure) return "failed";
    return has_interruption ? "abandoned" : "complete";
  }
};

void check_fleet(const Context& context, std::string_view key, Field fleet,
                 const Members* members) {
  const auto id = own_name(fleet["id"], key);
  const auto status = fleet["status"];
  context.check_key("fleet.key_mismatch", key, fleet["id"]);
  if (!fleet["created_at"].number()) {
    context.caught.add("fleet.invalid_timestamp", id, "created_at should be a time, but is {}",
                       fleet["created_at"]);
  }
  // MeshFleet has neither of these. A named fleet stays open for the next agent that joins, and a
  // run's has the status of the run.
  if (members == nullptr || (fleet["name"].is_present() && status == "running") ||
      fleet["run_id"].is_present())
    return;

  if (status == "abandoned" && fleet["stopped_reason"].is_present() && !members->has_crash) {
    context.caught.add("fleet.crash_provenance_unsupported", id,
                       "its stopped_reason is {}, but no server_crash interrupted an agent of it",
                       fleet["stopped_reason"]);
  }
  const bool is_sealed = status == "complete" || status == "failed";
  if (is_sealed && members->live) {
    context.caught.add("fleet.sealed_with_live_agents", id, "it is {}, but agent {} has not ended",
                       status, *members->live);
  } else if (is_sealed && status != members->outcome()) {
    (status == "complete" ? context.caught : context.anomalies)
        .add("fleet.sealed_lattice_mismatch", id, "its agents make it {}, but it is {}",
             members->outcome(), status);
  } else if ((status == "running" || status == "pending") && !members->live) {
    context.anomalies.add("fleet.unreconciled_status", id, "its agents make it {}, but it is {}",
                          members->outcome(), status);
  }
}

void check_times(const Context& context, std::string_view id, Field agent) {
  const auto created = context.known_ids.creation_of(agent["fleet_id"]);
  for (const auto* name : {"started_at", "completed_at"}) {
    if (!agent[name].number() || !context.is_too_early(agent[name], created)) continue;
    context.caught.add("agent.tampered_timestamp", id,
                       "{} is {}, before its fleet was created at {}", name, agent[name], created);
  }
  const auto start = agent["started_at"];
  const auto completion = agent["completed_at"];
  if (start.number() && completion.number() && context.is_too_early(completion, start)) {
    context.caught.add("agent.tampered_timestamp", id,
                       "completed_at is {}, before it started at {}", completion, start);
  }
}

void check_result(const Context& context, std::string_view id, Field agent) {
  const auto forbid_while_live = [&](Check check, std::string_view name) {
    if (!is_live(agent) || !agent[name].is_present()) return;
    context.caught.add(check, id, "it is {}, so {} should be absent, but is {}", agent["status"],
                       name, agent[name]);
  };
  forbid_while_live("agent.completed_while_live", "completed_at");
  forbid_while_live("agent.stopped_reason_while_live", "stopped_reason");
  forbid_while_live("agent.result_contract_while_live", "result_contract");
  forbid_while_live("agent.result_artifacts_while_live", "result_artifacts");

  const auto artifacts = agent["result_artifacts"];
  const auto contract = agent["result_contract"];
  if (!artifacts.is_present()) {
    // Only an anomaly: one release of MeshFleet recorded the result without yet enforcing it.
    if (agent["status"] == "complete" && contract.is_present() && contract != "ok") {
      context.anomalies.add("agent.complete_with_non_ok_contract", id,
                            "it is complete, so result_contract should be ok, but is {}", contract);
    }
    return;
  }
  const auto paths = artifacts.items();
  if (paths.empty() || std::ranges::any_of(paths, [](Field path) { return path.text().empty(); })) {
    context.caught.add("agent.result_artifacts_invalid", id,
                       "result_artifacts should be a list of paths, but is {}", artifacts);
  }
  if (contract != "ok") {
    context.caught.add("agent.result_artifacts_without_ok", id,
                       "it has artifacts, so result_contract should be ok, but is {}", contract);
  }
}

bool admits_unverified_model(Field diagnostic) {
  return diagnostic["code"] == "MODEL_UNVERIFIED" && diagnostic["severity"] == "warning";
}

void check_runtime(const Context& context, std::string_view id, Field agent) {
  const auto runtimes = agent["runtime_attempts"].items();
  if (const auto twice = std::ranges::adjacent_find(runtimes, &Field::is_same_as);
      twice != runtimes.end()) {
    context.caught.add("agent.runtime_attempt_duplicated", id,
                       "runtime_attempts has {} twice in a row", *twice);
  }

  const auto requested = agent["requested_model"];
  const auto observed = agent["runtime_model"];
  if (agent["status"] != "complete" || !requested.is_present()) return;
  const auto is_same =
      agent["runtime"] == "claude-cli" ? mesh::is_same_claude_model : mesh::is_same_model;
  if (observed.is_present()) {
    if (is_same(requested.text(), observed.text())) return;
    context.caught.add("agent.requested_model_mismatch", id, "{} was asked for, and {} ran",
                       requested, observed);
  } else if (std::ranges::any_of(agent["diagnostics"].items(), admits_unverified_model)) {
    context.anomalies.add("agent.requested_model_unverified", id,
                          "{} was asked for, and it admits that no model was seen", requested);
  } else {
    context.caught.add("agent.requested_model_unobserved", id,
                       "{} was asked for, and no model was seen", requested);
  }
}

void check_agent(const Context& context, std::string_view key, Field agent) {
  const auto id = own_name(agent["id"], key);
  const auto fleet = agent["fleet_id"];
  context.check_key("agent.key_mismatch", key, agent["id"]);
  check_type(context, key, agent, "runtime_attempts", FieldType::list_of_text);
  for (const auto* name : {"started_at", "completed_at"}) {
    if (!agent[name].is_present() || agent[name].number()) continue;
    context.caught.add("agent.invalid_timestamp", id, "{} should be a time, but is {}", name,
                       agent[name]);
  }
  if (fleet.is_blank()) {
    context.caught.add("agent.empty_fleet_id", id, "fleet_id should name a fleet, but is {}",
                       fleet);
    return;
  }
  if (!context.known_ids.holds_fleet(fleet))
    context.anomalies.add("agent.orphan_fleet", id, "{} is not a registered fleet", fleet);
  check_times(context, id, agent);
  check_result(context, id, agent);
  check_runtime(context, id, agent);
}

}  // namespace

void check_fleets_and_agents(Context& context) {
  context.records.for_each("fleets", [&](std::string_view key, const Json& fleet) {
    JsonObject kept;
    if (const auto created = Field{fleet}["created_at"]; created.is_present())
      set_member(kept, "created_at", created.json());
    context.known_ids.fleets[std::string{key}] = std::move(kept);
  });

  std::map<std::string, Members, std::less<>> members;
  context.records.for_each("agents", [&](std::string_view key, const Json& record) {
    const Field agent{record};
    check_agent(context, key, agent);
    context.known_ids.agents.emplace(key, agent["fleet_id"].text());
    if (const auto fleet = agent["fleet_id"].string()) members[std::string{*fleet}].add(key, agent);
  });

  context.records.for_each("fleets", [&](std::string_view key, const Json& record) {
    const Field fleet{record};
    const auto found = fleet["id"].string() ? members.find(fleet["id"].text()) : members.end();
    check_fleet(context, key, fleet, found == members.end() ? nullptr : &found->second);
  });
}

void check_capability(const Context& context, std::string_view key, Field capability) {
  const auto named = capability["agent_id"];
  const auto agent = named.is_usable() ? named.text() : key;
  const auto fleet = capability["fleet_id"];
  const auto skills = capability["skills"];
  const auto misfiled = [&] {
    context.anomalies.add("capability.key_mismatch", key, "its agent_id is {}", named);
  };
  if (!is_usable(agent)) {
    context.caught.add("capability.missing_agent_id", key,
                       "agent_id should name an agent, but is {}", named);
    return;
  }
  if (!named.is_usable()) misfiled();
  if (capability["role"].is_blank() || !skills.json().is_array() ||
      !std::ranges::all_of(items_in(skills.json()), &Json::is_string)) {
    context.caught.add("capability.unroutable", key,
                       "it needs a role and a list of skills, and has {} and {}",
                       capability["role"], skills);
    return;
  }
  if (agent != key) misfiled();

  const auto held = context.known_ids.agents.find(agent);
  if (held == context.known_ids.agents.end()) {
    context.anomalies.add("capability.unknown_agent", agent, "it is not a registered agent");
  } else if (fleet.is_blank()) {
    context.caught.add("capability.empty_fleet_id", key, "fleet_id should name a fleet, but is {}",
                       fleet);
  } else if (!context.known_ids.holds_fleet(fleet)) {
    context.anomalies.add("capability.orphan_fleet", key, "{} is not a registered fleet", fleet);
  } else if (fleet != held->second) {
    context.anomalies.add("capability.fleet_mismatch", key, "its agent is in {}, but it is in {}",
                          held->second, fleet);
  }
}

}  // namespace meshledger::inspect::audit
