#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/core/command_context.hpp"

namespace meshledger::mesh {

/// What a message means for the `im_projection` tasks that its sender has in its fleet.
struct Handback {
  /// The task that the message completes.
  std::optional<TaskId> task{};
  /// The payload without that task's tag.
  std::string result{};
  /// If it completes none, the tasks that its sender may have meant.
  std::vector<TaskId> candidates{};
};

/// A tag is `#` and a task's id, or at least the id's last 8 characters. A message without a tag
/// means the sender's only such task. A short message, a question, an alert or a call for help
/// means none.
Handback handback_in(const Present& present, const MessageSent& message);

/// Appends to `sending`, a decision of messages only, a report for each task that they hand back.
/// The first message for a task wins, and a report that the task refuses is left out.
///
/// The verifier decides each message and each report on its own, and never asks for this link
/// between them. The link depends on a message's text, which a redaction can remove.
Decision with_handbacks(const CommandContext& context, Decision sending);

}  // namespace meshledger::mesh
