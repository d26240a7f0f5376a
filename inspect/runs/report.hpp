#pragma once

#include "inspect/json.hpp"

/// GoalMesh's TaskReport, to and from JSON.
namespace meshledger::inspect {

/// Whether it is a string that is not blank.
bool is_filled(const Json& value);
/// The object's first key that is none of these.
std::optional<std::string_view> stray_key_of(const JsonObject& object,
                                             std::initializer_list<std::string_view> known);

/// The refusal's message follows the words "the report".
Outcome<TaskReport> report_in(const Json& json);

JsonObject json_of(const TaskReport& report);

/// Words that follow "the report", if it is larger than a goal's task may give.
std::optional<std::string> excess_of(const TaskReport& report);

}  // namespace meshledger::inspect
