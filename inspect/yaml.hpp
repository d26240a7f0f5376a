#pragma once

#include <string>
#include <string_view>

#include <yaml-cpp/yaml.h>

namespace meshledger::inspect {

/// Throws a std::invalid_argument that names the line.
[[noreturn]] void reject(const YAML::Mark& place, std::string_view fault);

/// Throws std::invalid_argument unless `yaml` is one document. An empty one is a null node.
YAML::Node load_yaml(const std::string& yaml);

}  // namespace meshledger::inspect
