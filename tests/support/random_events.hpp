#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "schema/events.hpp"

namespace meshledger::testing {

/// One body of every kind, in the order of the union, to be appended at `start`. They are made from
/// the structs alone, so a new kind needs no code here. They break the rules, but they refer to
/// each other, because all their ids and names are the same. `seed` picks that name, the states,
/// and the optional fields that are left out.
std::vector<Body> random_bodies(unsigned seed, Position start);

/// The word that is every text of the body that `random_bodies` makes for this position.
std::string secret_at(Position position);

using KindNames = std::set<std::string_view>;

/// Lets a test that must cover every kind name those that it does not.
KindNames kinds_missing_from(const KindNames& covered);

}  // namespace meshledger::testing
