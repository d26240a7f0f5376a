#pragma once

#include <string>
#include <vector>

#include "mesh/runs/graph.hpp"

/// A goal's run for people. The lines are safe to print, and have no newlines.
namespace meshledger::inspect {

struct TreeLine {
  std::string text;
  /// Its task has neither ended, nor is it only waiting for its turn.
  bool is_busy = false;
};

/// A line for each task, with those that it has nested beneath it.
std::vector<TreeLine> tree_of(const mesh::History& history, const GraphId& graph, Time now);

/// A task, read with its text, as its last move left it.
std::string news_of(const mesh::History& history, const mesh::Task& task);

/// As in "3 of 7 tasks ended, 2 running".
std::string progress_of(const mesh::History& history, const GraphId& graph);

}  // namespace meshledger::inspect
