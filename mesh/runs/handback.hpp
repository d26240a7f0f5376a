#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/history.hpp"

namespace meshledger::mesh {

/// What a message means for the `im_projection` tasks that its sender has in its fleet.
struct Handback {
  /// The one that it completes, or the several of which it fails to name one.
  std::vector<TaskId> tasks{};
  /// The payload without the task's tag.
  std::string result{};
};

/// A tag is `#` and a task's id, whole or from 8 of its last characters up. A message without any
/// tag means all such tasks. Neither a short one nor a question, alert or call for help means any.
/// It tells of the present, whatever the History's end.
Handback handback_in(const History& history, const MessageSent& message);

}  // namespace meshledger::mesh
