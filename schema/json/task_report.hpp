#pragma once

#include "platform/formats/json/json_fwd.hpp"
#include "schema/events.hpp"
#include "schema/refusal.hpp"

/// GoalMesh's TaskReport, to and from JSON.
namespace meshledger {

/// Whether `json` is an object that gives a report's status, under any name that we take for it.
bool is_meant_as_report(const Json& json);

/// Takes whatever has one meaning, and passes over unknown keys. The refusal's message follows the
/// words "the report".
Outcome<TaskReport> report_in(const Json& json);

JsonObject json_of(const TaskReport& report);

/// Words that follow "the report", if it is larger than a goal's task may give.
std::optional<std::string> excess_of(const TaskReport& report);

}  // namespace meshledger
