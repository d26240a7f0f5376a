#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "platform/crypto/digest.hpp"
#include "platform/os/environment.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::workers {

/// Bubblewrap is missing, or cannot work here. The command was not run.
struct NoSandbox : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A line for the shell, and all that it is given.
struct ShellCommand {
  std::string script;
  Path directory;
  Environment environment;
  Duration timeout{};
  /// Bubblewrap and its options. Without them the command has all the user's rights.
  std::vector<std::string> bubblewrap{};
};

struct CommandEnding {
  enum class Cause : std::uint8_t { exited, timed_out, flooded, stopped };

  Cause cause = Cause::exited;
  /// As a shell gives it, so 128 more than the number of a fatal signal.
  std::optional<std::int32_t> exit_code{};
  /// These are of both streams together, with the secrets masked.
  std::uint64_t output_bytes = 0;
  Digest output_digest{};
  std::string output_end{};
};

/// Returns once the command and all that it started have ended. `is_stopped` is asked several
/// times a second. It needs no signal and waits only for its own child, so any thread may call it.
CommandEnding run_command(const ShellCommand& command, SecretMasker masker,
                          const std::function<bool()>& is_stopped);

}  // namespace meshledger::workers
