#pragma once

#include <string>
#include <vector>

#include "platform/os/environment.hpp"

namespace meshledger {

/// A program to run, without a shell. It inherits nothing that is not named here.
struct Invocation {
  Path program;
  std::vector<std::string> arguments{};
  Environment environment{};
  Path directory = "/";
  /// These become the child's descriptors 0, 1, 2 and so on.
  std::vector<int> descriptors{};

  void add(std::initializer_list<std::string> more) { arguments.insert(arguments.end(), more); }
};

/// Starts a child in a session of its own, which is killed if the calling thread ends. Returns its
/// pid, for the caller to wait on. Throws std::system_error if the program cannot be started.
int start_child(const Invocation& invocation);

/// Waits for a child's end, and returns its wait(2) status.
int wait_for_child(int pid);

inline int run_to_end(const Invocation& invocation) {
  return wait_for_child(start_child(invocation));
}

/// The same, but it kills a program that takes `longest`.
int run_within(Duration longest, const Invocation& invocation);

/// The same in this process's own session, where the program may ask for a passphrase on /dev/tty.
int run_at_terminal(const Invocation& invocation);

/// The same for a program that must not be cut short, and so goes on if this process is killed.
int run_uninterrupted(const Invocation& invocation);

/// What a wait(2) status means, in words that follow the process's name.
std::string describe_exit(int status);

/// Starts a process that is nobody's child, and so outlives this one.
void start_detached(const Invocation& invocation);

/// Whether there is a file at `program`, and it is not the one that this process runs.
bool is_replaced(const Path& program);

/// Makes this process run `program` from the start, with the same arguments and environment. It
/// keeps its pid, and the descriptors that it inherited.
[[noreturn]] void restart_as(const Path& program);

struct Pipe {
  Descriptor reader;
  Descriptor writer;

  static Pipe open();
};

/// A file in memory, to be read from its start. Unlike a pipe it never makes its writer wait.
Descriptor memory_file(std::string_view content = {});
/// The same, but nobody can change it, not even through /proc.
Descriptor sealed_memory_file(std::string_view content);
/// All that has been written to a memory file.
std::string content_of(const Descriptor& file);

}  // namespace meshledger
