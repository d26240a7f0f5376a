#pragma once

#include <string>

#include "platform/os/environment.hpp"

namespace meshledger::cli {

/// A project's file for a repository.
struct ProjectProposal {
  std::string yaml;
  std::string target;
  /// If not, the file has only an example of them, in a comment.
  bool has_tests = false;
};

/// Judges by the files at the top of the checkout. Its tests need no network, and its setup leaves
/// nothing that a worker would commit.
ProjectProposal propose_project(const Path& top, const Environment& environment);

}  // namespace meshledger::cli
