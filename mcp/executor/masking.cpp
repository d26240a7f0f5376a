#include "mcp/executor/masking.hpp"

#include "mcp/input/admission.hpp"
#include "workers/secrets/secrets.hpp"

namespace meshledger::mcp {

std::optional<Refusal> mask_secrets(Json& arguments, const Shape& shape,
                                    const Environment& environment) {
  const workers::Censor censor{workers::secrets_in(environment)};
  bool has_changed = false;
  for (auto& argument : arguments.as_object()) {
    if (argument.key() != "token") has_changed |= censor.mask_within(argument.value());
  }
  return has_changed ? admit(arguments, shape) : std::nullopt;
}

}  // namespace meshledger::mcp
