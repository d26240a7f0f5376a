// The upgrade tests link a second program with another value, so this file defines nothing else.

#include "schema/events.hpp"

namespace meshledger {

const std::uint32_t format_version = 2;

}  // namespace meshledger
