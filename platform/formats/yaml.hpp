#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <yaml-cpp/yaml.h>

namespace meshledger {

/// Throws a std::invalid_argument that names the line.
[[noreturn]] void reject_yaml(const YAML::Mark& place, std::string_view fault);

/// YAML may be saved as UTF-16. A YAML::Mark counts the bytes of this form, whichever was loaded.
std::string yaml_as_utf8(std::string_view yaml);

/// Throws std::invalid_argument unless `yaml` is one document, with no more values than the limit.
/// An empty one is a null node.
YAML::Node load_yaml(const std::string& yaml);

/// Rejects all but a mapping whose keys are among `known`, each given once and with a value. Only
/// those of `may_be_empty` need none.
void require_yaml_keys(const YAML::Node& map, const std::vector<std::string_view>& known,
                       const std::vector<std::string_view>& may_be_empty = {});

}  // namespace meshledger
