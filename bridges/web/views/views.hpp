#pragma once

#include <optional>
#include <string>

#include "mesh/councils/council.hpp"
#include "platform/formats/json/json_fwd.hpp"
#include "platform/os/environment.hpp"
#include "projections/queries/summaries.hpp"
#include "projections/store/store.hpp"

namespace meshledger::workers {
struct WorkerSettings;
}

/// What each view of the page and of the report is drawn from. script/data.d.ts has the types. None
/// writes to the log, so mail that is looked at here does not count as seen.
namespace meshledger::web {

struct Sources {
  const eventlog::Log& log;
  projections::Store& store;
  const workers::WorkerSettings& worker_settings;
};

using View = Outcome<JsonObject>;

View overview(const Sources& sources, std::optional<Position> before);
View search_view(const Sources& sources, const std::string& words, std::optional<Position> before);

/// Those that hold now, in every repository.
View claims_view(const Sources& sources);
/// A page of the file mailboxes' letters, and in full the one that was filed at `chosen`.
View letters_view(const Sources& sources, std::optional<Position> before,
                  std::optional<Position> chosen);

struct FleetQuery {
  FleetId fleet;
  /// Of the messages: `from <= time < to`.
  Time from = Time::min();
  Time to = Time::max();
};

View fleet_view(const Sources& sources, const FleetQuery& question);
View message_view(const Sources& sources, const MessageId& id);
View agent_view(const Sources& sources, const AgentId& id);
View council_view(const Sources& sources, const MessageId& id);
/// `id` is that of a worker, of a council on a commit, or of a landing.
View change_view(const Sources& sources, const std::string& id);

/// Who wrote the lines of `subject` as HEAD has them, in one of the repositories that the ledger
/// knows. Git's files alone can be asked about, so the page shows none that git ignores.
/// It reads no table, so it can run on any thread.
View why_view(const eventlog::Log& log, const Environment& environment, const std::string& folder,
              const std::string& subject);

struct RunQuery {
  RunId run;
  /// How far into its history, counting from 0. By default, all the way.
  std::optional<std::uint64_t> step{};
  /// One to give in full.
  std::optional<TaskId> task{};
};

View run_view(const Sources& sources, const RunQuery& question);

// What several views have.

/// As much of a text as a list has room for, with an ellipsis if that is not all.
std::string preview_of(std::string_view text);
JsonObject json_of(const projections::FleetOverview& fleet);
JsonObject json_of(const projections::AgentSummary& agent);
/// A council's status, and the weight for it against its quorum.
JsonObject json_of_tally(const CouncilOpened& terms, const mesh::Tally& tally);
/// `{id, name}`, and whether it is an agent that has a view, or was a machine `at` that time.
JsonObject party(sqlite::Database& database, const AgentId& agent, Time at = Time::max());
JsonArray parties(sqlite::Database& database, const std::vector<AgentId>& agents);
/// The claims that hold at `now`, of one fleet's agents or of all.
JsonObject claims_of(sqlite::Database& database, const std::optional<FleetId>& fleet, Time now);
/// Null if there is no such fleet.
Json fleet_called(sqlite::Database& database, const FleetId& fleet);

}  // namespace meshledger::web
