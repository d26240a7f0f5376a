#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mcp/input/input_schema.hpp"
#include "schema/refusal.hpp"

namespace meshledger::mcp {

/// A wrong value, and the way to it, such as `.messages[3].type`.
struct ValidationError {
  std::string path{};
  std::string problem;
  /// The key is unknown or missing, whatever its value.
  bool is_of_key = false;
  Refusal::Code code = Refusal::invalid_argument;

  ValidationError within(const std::string& step) const {
    return {.path = step + path, .problem = problem, .is_of_key = is_of_key, .code = code};
  }
  Refusal refusal() const;
};

/// Whether a string is read as the number, boolean, array or object that its schema declares. Hosts
/// send those quoted.
enum class Quoting : std::uint8_t { is_undone, is_refused };

/// The first fault in `input`. Without one, its objects are left with just their declared keys, in
/// the order of their declaration.
std::optional<ValidationError> first_error_in(Json& input, const InputSchema& schema,
                                              Quoting quoting);

/// The same for a tool's arguments.
std::optional<Refusal> validate(Json& arguments, const InputSchema& schema);

}  // namespace meshledger::mcp
