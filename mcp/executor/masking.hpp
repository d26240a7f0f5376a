#pragma once

#include "mcp/input/input_schema.hpp"
#include "platform/os/environment.hpp"
#include "schema/refusal.hpp"

namespace meshledger::mcp {

/// Masks the secrets in a worker's validated arguments, as they are masked in its output. It
/// refuses an argument that no longer fits its schema. `environment` is the worker's.
std::optional<Refusal> mask_secrets(Json& arguments, const InputSchema& schema,
                                    const Environment& environment);

}  // namespace meshledger::mcp
