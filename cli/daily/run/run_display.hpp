#pragma once

#include <cstddef>

#include "eventlog/log.hpp"
#include "mesh/runs/graph.hpp"

namespace meshledger::cli {

/// Shows a run on standard output as it goes. A terminal gets a tree that is redrawn in place, and
/// anything else a line whenever a task begins, ends, or comes to wait for someone.
class Display {
 public:
  /// `log` must outlive the display. `run` must have been read with its text.
  Display(const eventlog::Log& log, mesh::Run run);

  void update();
  /// With the whole tree, however long.
  void finish();

 private:
  std::string news();
  /// For the charge at `next_`.
  std::string budget_news(const eventlog::Snapshot& log, const UsageCharged& charge) const;
  /// The tree within the terminal's size. Where it is too long, busy tasks are kept.
  std::vector<std::string> frame() const;
  /// Takes the last frame off the screen.
  std::string erasure() const;

  const eventlog::Log& log_;
  mesh::Run run_;
  bool is_terminal_;
  Position next_;
  std::size_t drawn_lines_ = 0;
};

}  // namespace meshledger::cli
