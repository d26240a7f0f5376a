#pragma once

#include <cstdint>

#include "workers/runtimes/runtime.hpp"

/// The client's side of version 1 of the Agent Client Protocol: JSON-RPC, a message to a line.
namespace meshledger::workers::acp {

inline constexpr int protocol_version = 1;

/// The ids of our requests. They are fixed, so that an agent's output can be read without ours.
enum class Request : std::uint8_t { initialize = 1, open_session, choose_model, prompt };

/// Nothing unless the message is the answer to one of them.
std::optional<Request> request_answered_by(const Json& message);

/// The option by which a session's model is chosen, or null, from the answer that lists it.
const Json& model_option_in(const Json& result);

bool parse_message(const Json& message, WorkerOutput& worker_output);

std::unique_ptr<Dialog> open_dialog(const LaunchContext& launch, const std::string& prompt,
                                    const PermissionAsker& ask);

/// The runtime `acp:NAME`.
Runtime runtime_for(const std::string& name, const settings::AcpAgent& agent);

}  // namespace meshledger::workers::acp
