#include "mcp/masking.hpp"

#include "mcp/admission.hpp"
#include "runtime/supervision/secrets.hpp"

namespace meshledger::mcp {

std::optional<Refusal> mask_secrets(Json& arguments, const Shape& shape,
                                    const runtime::Environment& environment) {
  const runtime::Censor censor{runtime::secrets_in(environment)};
  bool has_changed = false;
  for (auto& argument : arguments.as_object()) {
    if (argument.key() != "token") has_changed |= censor.mask_within(argument.value());
  }
  return has_changed ? admit(arguments, shape) : std::nullopt;
}

}  // namespace meshledger::mcp
