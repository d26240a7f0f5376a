#include "mcp/executor/tool.hpp"
#include "mcp/protocol/build.hpp"
#include "platform/formats/terminal.hpp"
#include "projections/queries/ledger_stats.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

std::string_view status_of(const Build& build) {
  if (!build.digest) return "unreadable";
  return build.is_installed ? "ok" : "mismatch";
}

std::string_view reason_for_commit(const Build& build) {
  if (!build.commit) return "it was not built in a git checkout";
  return build.is_modified ? "git's HEAD when it was built, with changes that were not committed"
                           : "git's HEAD when it was built";
}

JsonObject json_of(const Build& build, const Path& program) {
  return object_of(
      {{"status", status_of(build)},
       {"schema", "meshfleet.build/v1"},
       {"package_name", "meshledger"},
       {"package_version", release_version()},
       {"source_commit", to_json(build.commit)},
       {"commit_reason", reason_for_commit(build)},
       {"source_modified", build.is_modified},
       {"entrypoint_count", build.digest ? 1 : 0},
       {"entrypoints",
        build.digest ? object_of({{program.native(), build.digest->hex()}}) : JsonObject{}},
       {"entrypoints_match_runtime", build.is_installed}});
}

std::uintmax_t bytes_of(const Path& file) {
  std::error_code absent;
  const auto size = file_size(file, absent);
  return absent ? 0 : size;
}

/// Adds to `problems` what makes the ledger's health degraded.
JsonObject verify_ledger_case(const Call& call, std::vector<std::string>& problems) {
  const auto& services = call.services;
  const auto beginning_with = [&](const std::string& first) {
    return call.scope.is_whole() ? ", beginning with " + first : "";
  };
  auto stats = projections::read_ledger_stats(services.log, services.store);
  const auto lost = services.dispatcher.unsupervised();
  if (stats.fault) problems.push_back(*stats.fault + "; run `meshledger verify`");
  if (!lost.empty()) {
    problems.push_back(fmt::format("{} lost{}; call list_fleets to record the loss",
                                   counted(lost.size(), "supervisor"),
                                   beginning_with(fmt::format("agent {}'s", lost.front()))));
  }
  if (const auto& stuck = stats.stuck_fleets; !stuck.empty()) {
    problems.push_back(fmt::format("{} running for over {} hours{}", counted(stuck.size(), "fleet"),
                                   limits::stuck_fleet_age.count(),
                                   beginning_with(stuck.front().str())));
  }

  const auto& folder = services.log.folder();
  const auto log_bytes = bytes_of(eventlog::Log::file_in(folder));
  return object_of({{"fleets", stats.totals["fleets"]},
                    {"agents", stats.totals["agents"]},
                    {"messages", stats.totals["messages"]},
                    {"capabilities", stats.totals["capabilities"]},
                    {"events", stats.events},
                    {"abandoned_fleets", stats.totals["abandoned_fleets"]},
                    {"ledger_bytes", log_bytes + bytes_of(folder / "projections.db") +
                                         bytes_of(folder / "projections.db-wal")},
                    {"events_log_bytes", log_bytes},
                    {"last_event_timestamp", stats.last_event_at},
                    {"work_receipt_count", stats.totals["work_receipts"]},
                    {"projection_lag", stats.lag},
                    {"lost_supervisors", lost.size()}});
}

Tool get_health() {
  const auto answer = [](Call& call) {
    const auto& services = call.services;
    const auto uptime = floor<Duration>(Instant::clock::now() - services.started_at);
    auto health = object_of({{"status", "ok"}, {"uptime_ms", uptime.count()}});
    std::vector<std::string> problems;
    try {
      const auto figures = verify_ledger_case(call, problems);
      add_missing_members(health, figures);
      if (!problems.empty()) set_member(health, "status", "degraded");
    } catch (const DamagedLedger& damage) {
      problems.emplace_back(damage.what());
      set_member(health, "status", "error");
    }

    const auto& program = services.started_as;
    const auto build = build_of_this_process(program);
    if (!build.is_installed) {
      problems.push_back(
          program.string() +
          " has been replaced or removed since this server started; restart the server");
      set_member(health, "status", "error");
    }
    auto identity = json_of(build, program);
    if (call.arguments.find<std::string>("verbosity") == "summary") identity.erase("entrypoints");
    return object_of({{"problems", problems}, {"build_identity", std::move(identity)}},
                     std::move(health));
  };
  return {
      .name = "get_health",
      .toolsets = {Toolset::audit},
      .description =
          "Show the ledger's counts and size, how far its tables lag the log, and how many workers "
          "have lost their supervisor. If status is not ok, problems says why. It repairs nothing.",
      .input = object({optional("verbosity", one_of({"full", "summary"}),
                                "summary leaves out the build's entrypoints.")}),
      .handler = Query{answer},
      .reach = Reach::general};
}

Tool get_build_identity() {
  const auto answer = [](Call& call) {
    const auto& program = call.services.started_as;
    return json_of(build_of_this_process(program), program);
  };
  return {.name = "get_build_identity",
          .toolsets = {Toolset::audit},
          .description =
              "Show this server's version, commit and SHA-256. Its status is mismatch once the "
              "program's file has been replaced or removed.",
          .handler = Query{answer},
          .reach = Reach::general};
}

Tool ping() {
  const auto answer = [](Call& /*call*/) {
    return object_of({{"status", "ok"}, {"timestamp", system_time()}});
  };
  return {.name = "ping",
          .toolsets = {Toolset::audit},
          .description = "Check that the server answers.",
          .handler = Query{answer},
          .reach = Reach::general};
}

}  // namespace

std::vector<Tool> health_tools() { return {ping(), get_health(), get_build_identity()}; }

}  // namespace meshledger::mcp
