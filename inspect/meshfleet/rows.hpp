#pragma once

#include "platform/formats/json/json_fwd.hpp"
#include "platform/sqlite/sqlite.hpp"

namespace meshledger::inspect {

/// The current row's columns from `first` on, by name. One that is NULL is left out.
JsonObject json_of_row(const sqlite::Rows& rows, int first = 0);

/// What a column of JSON text holds. Null if it is no JSON.
Json json_in_column(std::string_view text);

}  // namespace meshledger::inspect
