#include "mcp/changes/attributed_checkout.hpp"

#include "workers/repositories/repository_names.hpp"
#include "workers/sessions/recording.hpp"

namespace meshledger::mcp {
namespace {

/// A project's file with a mistake turns the record off too.
bool records_edits_in(const Path& directory) try {
  return workers::recording_in(directory).edits;
} catch (const std::invalid_argument&) {
  return false;
}

}  // namespace

inspect::AttributedCheckout attributed_checkout(const eventlog::Log& log, const Path& directory,
                                                const Environment& environment) {
  const auto top = git::top_of(directory);
  const auto repository = workers::repository_of(log, directory);
  if (!top || !repository)
    throw std::invalid_argument{directory.string() + " is not in a git repository"};
  return {.top = *top,
          .repository = *repository,
          .environment = environment,
          .records_edits = records_edits_in(directory)};
}

}  // namespace meshledger::mcp
