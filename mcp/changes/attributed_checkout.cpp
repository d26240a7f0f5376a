#include "mcp/changes/attributed_checkout.hpp"

#include "workers/repositories/repository_names.hpp"
#include "workers/sessions/recording.hpp"
#include "workers/testing/target.hpp"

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

inspect::LandedHistoryFinder landed_history_finder(const eventlog::Log& log,
                                                   const Environment& environment) {
  return [&log,
          environment](const Repository& repository) -> std::optional<inspect::LandedHistory> {
    for (const auto& folder :
         {std::filesystem::current_path(), workers::folder_of(log, repository)}) {
      if (!git::top_of(folder) || workers::repository_of(log, folder) != repository) continue;
      if (const auto target = workers::find_target(folder, environment))
        return {{.checkout = attributed_checkout(log, folder, environment), .tip = target->tip}};
    }
    return std::nullopt;
  };
}

}  // namespace meshledger::mcp
