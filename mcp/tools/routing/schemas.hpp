#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "mcp/executor/arguments.hpp"
#include "mesh/routing/ranking.hpp"

/// What the advisers' inputs and results have in common. The bounds are those of MeshFleet's
/// formats, and docs/reference/advice.md specifies the rest.
namespace meshledger::mcp::advice {

using inspect::Field;

inline constexpr std::int64_t most_candidates = 256;

/// A closed object whose faults do not repeat an unknown key, which may hold a secret.
InputSchema closed_hiding_keys(std::vector<Property> properties);

InputSchema token(std::int64_t longest = 64);
InputSchema tokens(std::int64_t least, std::int64_t most = 64);
/// Of a candidate or a lane.
InputSchema short_name();
/// Of a runtime, a model or a source.
InputSchema long_name();

/// Of a snapshot, in milliseconds.
InputSchema lifetime();
bool is_lifetime(Field start, Field end);

InputSchema task_schema();
InputSchema preference_schema();
InputSchema window_schema();
Property outcomes_property();
Property requested_identity_property();
Property observed_identity_property();
/// What a candidate is declared to be. `more` says what else is known of it.
InputSchema candidates_with(std::vector<Property> more, std::int64_t least = 1);
/// The `more` of one that is ready to be ranked.
std::vector<Property> evidence_properties();

mesh::advice::Task task_in(const Json& task);
std::vector<mesh::advice::Candidate> candidates_in(const Json& candidates);
/// That of the input's preference, if it has one.
std::optional<Time> preferred_time_in(const Json& input);

/// Every key is false: it says what an adviser has not done.
JsonObject none_of(std::initializer_list<std::string_view> actions, JsonObject base = {});
JsonObject no_effects();

/// By a member of each object, or without one strings by themselves, as JavaScript sorts.
JsonArray sorted(JsonArray items, std::string_view key = "");
/// At every depth.
Json with_sorted_keys(const Json& json);
/// Null if no object of the list has that value under `key`.
const Json& item_with(const Json& list, std::string_view key, const Json& value);
/// Those members of `object` that it has, in the order of `keys`.
JsonObject picked(const Json& object, std::initializer_list<std::string_view> keys,
                  JsonObject base = {});
/// The SHA-256 of its compact text.
std::string hash_of(const Json& json);

}  // namespace meshledger::mcp::advice
