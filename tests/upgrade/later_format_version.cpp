// The linker takes this in place of schema/format_version.cpp, which is in a library.

#include "schema/events.hpp"

const std::uint32_t meshledger::format_version = 1000;
