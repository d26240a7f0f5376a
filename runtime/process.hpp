#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "eventlog/file.hpp"

namespace meshledger::runtime {

/// A program to run, without a shell. It inherits nothing that is not named here.
struct Invocation {
  Path program;
  std::vector<std::string> arguments{};
  /// As NAME=VALUE.
  std::vector<std::string> environment{};
  Path directory = "/";
  /// These become the child's descriptors 0, 1, 2 and so on.
  std::vector<int> descriptors{};
};

/// A child in a session of its own. It is killed with its owner, or with the owner's thread.
class Process {
 public:
  /// Throws std::system_error if the program cannot be started.
  explicit Process(const Invocation& invocation);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  int pid() const;
  /// Waits for the end. Unless that is an exit with status 0, says what it was.
  std::optional<std::string> wait();

 private:
  struct Child;
  std::unique_ptr<Child> child_;
};

/// Starts a process that is nobody's child, and so outlives this one.
void start_detached(const Invocation& invocation);

struct Pipe {
  Descriptor reader;
  Descriptor writer;

  static Pipe open();
};

}  // namespace meshledger::runtime
