#pragma once

#include "mcp/input/shape.hpp"
#include "platform/os/environment.hpp"

namespace meshledger::mcp {

/// Masks the secrets in a worker's admitted arguments, as they are masked in its output. It refuses
/// an argument that no longer fits its shape. `environment` is the worker's.
std::optional<Refusal> mask_secrets(Json& arguments, const Shape& shape,
                                    const Environment& environment);

}  // namespace meshledger::mcp
