#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/formats/json/json.hpp"
#include "platform/os/file.hpp"

namespace meshledger {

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

}  // namespace meshledger
