#pragma once

#include <string>

#include "approvals/gate/gate.hpp"
#include "platform/formats/json/json.hpp"

/// Rulings for people and programs, a row for each commit. All text is safe to print.
namespace meshledger::approvals {

/// Each ruling with its councils, or its objection.
std::string explanation_of(const Rulings& rulings);
std::string table_of(const Rulings& rulings);
std::string csv_of(const Rulings& rulings);
JsonObject json_of(const Rulings& rulings);

}  // namespace meshledger::approvals
