#pragma once

#include <yaml-cpp/yaml.h>

#include "mcp/input/input_schema.hpp"

namespace meshledger::mcp {

/// What `document`, which was loaded from `source`, gives for this schema. Throws
/// std::invalid_argument if a comment cuts a text short, or aliases unfold past `most_bytes`.
Json arguments_in_yaml(const YAML::Node& document, std::string_view source,
                       const InputSchema& schema, std::size_t most_bytes);

}  // namespace meshledger::mcp
