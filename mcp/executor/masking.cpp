#include "mcp/executor/masking.hpp"

#include "mcp/input/validation.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::mcp {

std::optional<Refusal> mask_secrets(Json& arguments, const InputSchema& schema,
                                    const Environment& environment) {
  const workers::SecretMasker masker{workers::secrets_in(environment)};
  bool has_changed = false;
  for (auto& argument : as_object(arguments)) {
    if (argument.first != "token") has_changed |= masker.mask_within(argument.second);
  }
  return has_changed ? validate(arguments, schema) : std::nullopt;
}

}  // namespace meshledger::mcp
