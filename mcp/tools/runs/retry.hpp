#pragma once

#include "mcp/executor/tool.hpp"

namespace meshledger::mcp {

Tool orchestration_retry_task();

/// Retried tasks start in the caller's environment, since the first one is no longer kept.
Decision with_environments(const Call& call, const mesh::RuleContext& context, Decision retry);

}  // namespace meshledger::mcp
