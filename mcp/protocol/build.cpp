#include "mcp/protocol/build.hpp"

#include <system_error>

#include "mcp/protocol/source_commit.hpp"
#include "platform/os/file_digest.hpp"

namespace meshledger::mcp {

std::string_view release_version() { return MESHLEDGER_VERSION; }

Build build_of_this_process(const Path& program) {
  const Path running = "/proc/self/exe";
  // Linux lets nobody write to a file while it runs.
  static const auto digest = digest_of_file(running);
  std::error_code gone;
  return {.commit = source::commit.empty() ? std::nullopt : std::optional{source::commit},
          .is_modified = source::is_modified,
          .digest = digest,
          .is_installed =
              equivalent(running, program, gone) || (digest && digest == digest_of_file(program))};
}

}  // namespace meshledger::mcp
