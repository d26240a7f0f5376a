#include "mcp/changes/attributed_checkout.hpp"

#include "workers/repositories/repository_names.hpp"
#include "workers/sessions/recording.hpp"

namespace meshledger::mcp {

inspect::AttributedCheckout attributed_checkout(const eventlog::Log& log, const Path& directory,
                                                const Environment& environment) {
  const auto top = git::top_of(directory);
  const auto repository = workers::repository_of(log, directory);
  if (!top || !repository)
    throw std::invalid_argument{directory.string() + " is not in a git repository"};
  return {.top = *top,
          .repository = *repository,
          .environment = environment,
          .records_edits = workers::records_edits_in(directory)};
}

}  // namespace meshledger::mcp
