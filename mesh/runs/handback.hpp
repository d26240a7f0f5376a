#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/core/history.hpp"

namespace meshledger::mesh {

/// What a message means for the `im_projection` tasks that its sender has in its fleet.
struct Handback {
  /// The one that it completes.
  std::optional<TaskId> task{};
  /// The payload without that task's tag.
  std::string result{};
  /// Otherwise, those that it may have meant.
  std::vector<TaskId> candidates{};
};

/// A tag is `#` and a task's id, whole or from 8 of its last characters up. A message without any
/// tag means the only such task. A short one, a question, an alert or a call for help means none.
/// It tells of the present, whatever the History's end.
Handback handback_in(const History& history, const MessageSent& message);

}  // namespace meshledger::mesh
