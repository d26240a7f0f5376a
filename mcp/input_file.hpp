#pragma once

#include "eventlog/file.hpp"
#include "mcp/shape.hpp"

namespace meshledger::mcp {

/// What a YAML or JSON file gives for an object of this shape, which has yet to be admitted. Throws
/// if it is neither, or if it or its aliases unfold to more than `most_bytes`.
Json read_input_file(const Path& file, const Shape& shape, std::size_t most_bytes);

}  // namespace meshledger::mcp
