#pragma once

#include <cstddef>
#include <string>

#include "mesh/runs/task.hpp"
#include "platform/formats/json/json_fwd.hpp"

/// How the work of a task's worker has fared in its tests and reviews. A revision after the task's
/// end does not show here, but in the worker's own result.
namespace meshledger::inspect {

/// Adds `revisions` and what `with_assessment` does, with at most so many characters of findings.
JsonObject with_work_of(const mesh::History& history, const mesh::Task& task, JsonObject json,
                        std::size_t characters);

/// Empty if nothing was checked.
std::string work_in_brief(const mesh::History& history, const mesh::Task& task);

}  // namespace meshledger::inspect
