#pragma once

#include "inspect/json.hpp"

/// GoalMesh's TaskReport, to and from JSON.
namespace meshledger::inspect {

/// The refusal's message follows the words "the report".
Outcome<TaskReport> report_in(const Json& json);

JsonObject json_of(const TaskReport& report);

/// Words that follow "the report", if it is larger than a goal's task may give.
std::optional<std::string> excess_of(const TaskReport& report);

}  // namespace meshledger::inspect
