#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "eventlog/file.hpp"
#include "inspect/json.hpp"

namespace meshledger::runtime {

/// What a worker is told besides its ledger and its token, which are settings.
namespace variables {
inline constexpr const char* result_path = "RESULT_PATH";
inline constexpr const char* agent = "MESHLEDGER_AGENT_ID";
inline constexpr const char* fleet = "MESHLEDGER_FLEET_ID";
inline constexpr const char* access = "MESHLEDGER_ACCESS";
/// Marks a worker's descendants, so that they can be found once their supervisor is gone. The
/// mark is the attempt's folder, since a copy of the ledger has the same ids.
inline constexpr const char* attempt = "MESHLEDGER_ATTEMPT";
}  // namespace variables

/// Environment variables, as a value. To the readers a blank one is unset.
class Environment {
 public:
  Environment() = default;
  Environment(std::initializer_list<std::pair<const std::string, std::string>> values)
      : values_{values} {}

  static Environment of_this_process();
  /// A block is NAME=VALUE entries that each end in a NUL, as in /proc/PID/environ.
  static Environment from_block(std::string_view block);
  std::string block() const;
  std::vector<std::string> entries() const;

  void set(const std::string& name, std::string value) { values_[name] = std::move(value); }
  void erase(std::initializer_list<std::string> names);
  Environment only(std::initializer_list<std::string> names) const;

  std::optional<std::string> find(const std::string& name) const;
  /// Trimmed, and without the blank ones.
  std::vector<std::string> list(const std::string& name, char separator = ',') const;
  /// Null if it is unset.
  Json json(const std::string& name) const;

  /// A host's configuration goes through no shell, and people write `~/` in it all the same.
  Path expand_home(const std::string& path) const;
  /// Ours, by the XDG rules. Nothing if there is no home folder.
  std::optional<Path> config_folder() const;
  /// Looks for a bare name in the absolute folders of PATH, and takes any other from PWD.
  std::optional<Path> locate(const std::string& program) const;

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace meshledger::runtime
