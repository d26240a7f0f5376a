#pragma once

#include <vector>

#include "schema/events.hpp"

namespace meshledger::testing {

/// One body of each kind, with every field set. Each string is the name of its field.
std::vector<Body> one_of_each();
/// With no field of its envelope at the default.
Event event_with(Body body);

}  // namespace meshledger::testing
