#include <csignal>
#include <exception>
#include <string_view>

#include <unistd.h>

#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "eventlog/notary.hpp"

namespace {

using namespace meshledger::cli;

/// LMDB reads through a memory map, so a log that was cut short faults instead of failing.
void report_truncated_log(int /*signal*/) {
  constexpr std::string_view message =
      "meshledger: part of log.mdb cannot be read; the file was cut short, or the disk is "
      "failing\n";
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  _exit(exit_status::unusable);
}

}  // namespace

int main(int argc, char** argv) {
  // A closed pipe and a file size limit then come as errors from write(2).
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  // If a host ignores this one, so do we at first, and then no child can be waited for.
  std::ignore = std::signal(SIGCHLD, SIG_DFL);
  std::ignore = std::signal(SIGBUS, report_truncated_log);
  try {
    return run_command_line(argc, argv);
  } catch (const Denial& denial) {
    warn(denial.what());
    return exit_status::negative;
  } catch (const meshledger::eventlog::Contradiction& contradiction) {
    warn(fmt::format("nothing was signed: {}", contradiction.what()));
    return exit_status::negative;
  } catch (const std::exception& failure) {
    warn(failure.what());
    return exit_status::unusable;
  }
}
