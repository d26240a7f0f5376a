#pragma once

#include "bridges/a2a/protocol.hpp"

/// A2A 0.3, as a translation at the edge of 1.0.
namespace meshledger::a2a::older {

inline constexpr std::string_view version = "0.3";

Json params_from(Json params);

/// For a task, or for a result or an event that holds one thing under the name of its kind.
JsonObject result_for(JsonObject result, bool is_final);

/// The card with the keys that 0.3 reads added. Readers of either version pass over the others.
JsonObject card_for(JsonObject card);

}  // namespace meshledger::a2a::older
