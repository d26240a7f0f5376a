#include <csignal>
#include <exception>
#include <new>
#include <tuple>

#include <fcntl.h>
#include <openssl/crypto.h>
#include <unistd.h>

#include "approvals/checkpoints/checkpoint_signer.hpp"
#include "cli/command_line.hpp"
#include "cli/output/console.hpp"

int main(int argc, char** argv) {
  using namespace meshledger::cli;
  // Otherwise a file of the ledger would get the number of a closed stream, and its output.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) std::ignore = open("/dev/null", O_RDONLY);
  }
  // A closed pipe and a file size limit then come as errors from write(2).
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  // If a host ignores this one, so do we at first, and then no child can be waited for.
  std::ignore = std::signal(SIGCHLD, SIG_DFL);
  // The process is about to end anyway, and freeing all of OpenSSL takes 0.3 ms.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  try {
    return run_command_line(argc, argv);
  } catch (const CommandRefused& refusal) {
    warn(refusal.what());
    return exit_status::negative;
  } catch (const meshledger::approvals::CheckpointConflict& contradiction) {
    warn(fmt::format("nothing was signed: {}", contradiction.what()));
    return exit_status::negative;
  } catch (const std::bad_alloc&) {
    warn("there is not enough memory");
    return exit_status::unusable;
  } catch (const std::exception& failure) {
    warn(failure.what());
    return exit_status::unusable;
  }
}
