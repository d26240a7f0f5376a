#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/setup/hosts/edits.hpp"

/// What each agent host must be told, in a project's own files, to use meshledger.
namespace meshledger::cli::hosts {

/// Each is a program, by its absolute path or its name, and its arguments.
struct Commands {
  std::vector<std::string> server;
  std::vector<std::string> hook;
};

struct Host {
  std::string_view name;
  /// The server's entry comes first. Its file has no name if the host's is not known.
  std::vector<Edit> (*edits)(const Commands&);
  /// The runtime that starts it as a worker, if there is one.
  std::string_view runtime{};
  /// Where its hooks are, if they record its sessions.
  std::string_view hooks_file{};
  /// What is left for the user to do, before the host is started.
  std::string_view advice{};
};

std::span<const Host> all();

}  // namespace meshledger::cli::hosts
