#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "platform/formats/json/json_fwd.hpp"
#include "projections/queries/assessment.hpp"

/// Tests, reviews and revisions, as every result that carries them shows them.
namespace meshledger::inspect {

/// `[{reviewer, runtime, verdict, findings}]`, with at most so many characters of findings each.
JsonArray json_of(const std::vector<projections::Review>& reviews, std::size_t characters);

/// Adds `tests`, `failed_setup`, `failing_on_base`, `sandbox` and `reviews`, each only if it has
/// something to say.
JsonObject with_assessment(const projections::Assessment& assessment, JsonObject json,
                           std::size_t characters = SIZE_MAX);

/// As in "2 tests passed, approved by 1 reviewer, 1 revision". Empty if nothing was checked.
std::string assessment_in_brief(const projections::Assessment& assessment, std::size_t revisions);

}  // namespace meshledger::inspect
