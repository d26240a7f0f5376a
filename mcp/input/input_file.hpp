#pragma once

#include <yaml-cpp/yaml.h>

#include "mcp/input/input_schema.hpp"
#include "platform/os/file.hpp"
#include "schema/refusal.hpp"

namespace meshledger::mcp {

/// A YAML or JSON file of arguments, which a person wrote.
class InputFile {
 public:
  /// Throws std::invalid_argument, naming the file and the line, unless it fits `schema`.
  InputFile(Path file, const InputSchema& schema, std::size_t most_bytes);

  const JsonObject& arguments() const { return as_object(arguments_); }

  /// Throws the same for what a tool has found wrong with the arguments.
  [[noreturn]] void reject(const Refusal& refusal) const;

 private:
  struct Place {
    /// From 1. It is 0 if the file has nothing of the path.
    std::size_t line = 0;
    bool is_exact = false;
  };

  Json read(const InputSchema& schema, std::size_t most_bytes);
  /// Of a path such as `tasks[3].key`, or of as much of it as the file has.
  Place place_of(std::string_view path) const;
  [[noreturn]] void reject(const Place& place, std::string_view fault) const;

  Path file_;
  bool is_json_;
  std::string text_;
  /// Null for JSON.
  YAML::Node document_;
  Json arguments_;
};

}  // namespace meshledger::mcp
