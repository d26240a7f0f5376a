#pragma once

#include "eventlog/file.hpp"
#include "mcp/shape.hpp"

namespace meshledger::cli {

/// The arguments in a file: JSON if its name ends in .json, and otherwise YAML, whose scalars are
/// read as `shape` wants them. Throws a std::invalid_argument that names the file and the fault.
Json read_goal_file(const Path& file, const mcp::Shape& shape);

}  // namespace meshledger::cli
