#include "mesh/core/scope.hpp"
#include "mesh/fleets/fleet.hpp"
#include "projections/project/projector.hpp"
#include "projections/queries/landings.hpp"
#include "schema/json/test_results.hpp"

namespace meshledger::projections {
namespace {

std::string_view subject_in_words(TestPurpose purpose) {
  switch (purpose) {
    case TestPurpose::uncommitted:
      return "uncommitted work";
    case TestPurpose::base:
      return "the base";
    case TestPurpose::landing:
      return "the merged result";
    case TestPurpose::restored:
      return "the result with its tests restored";
    case TestPurpose::request:
    case TestPurpose::attempt:
      break;
  }
  return "commit";
}

void add_result(sqlite::Database& database, const TestRunId& run, int ordinal,
                const TestResult& result) {
  database.insert("test_results", {{"test_run_id", run},
                                   {"ordinal", ordinal},
                                   {"name", result.name},
                                   {"command_sha256", result.command.hex()},
                                   {"status", result.status},
                                   {"exit_code", result.exit_code},
                                   {"duration_ms", result.duration.count()},
                                   {"tries", result.tries},
                                   {"has_network", result.has_network},
                                   {"output_bytes", result.output_bytes},
                                   {"output_sha256", result.output_digest.hex()},
                                   {"output_end", result.output_end}});
}

}  // namespace

void Projector::operator()(const TestsRan& event) const {
  const auto repository = mesh::repository_of(history_with_next(), event);
  database_.insert("test_runs", {{"position", position_},
                                 {"id", event.id},
                                 {"repository", repository.value_or(Repository{})},
                                 {"head_commit", event.commit},
                                 {"tree", event.tree},
                                 {"purpose", event.purpose},
                                 {"agent_id", event.agent},
                                 {"sandbox", event.sandbox},
                                 {"passed", event.has_passed()},
                                 {"timestamp", time_},
                                 {"public_key", event.seal.key.hex()},
                                 {"signature", event.seal.signature.hex()}});
  if (event.setup) add_result(database_, event.id, 0, *event.setup);
  for (int ordinal = 0; const auto& result : event.results)
    add_result(database_, event.id, ++ordinal, result);
  add_to_timeline({.kind = "test_run",
                   .subject = event.id.str(),
                   .action = event.has_passed() ? "passed" : "failed",
                   .summary = fmt::format("tests on {} {}: {}", subject_in_words(event.purpose),
                                          abbreviated(event.commit), describe(event)),
                   .agent = event.agent,
                   .repository = repository});
}

/// The rows of the event before have the repository.
void Projector::operator()(const RepositoryNoted& /*event*/) const {}

void Projector::operator()(const RevisionRequested& event) const {
  database_.insert("revisions", {{"position", position_},
                                 {"agent_id", event.agent},
                                 {"cause", event.cause},
                                 {"merge_commit", event.merge},
                                 {"timestamp", time_},
                                 {"requested_by", actor_},
                                 {"assurance", assurance_},
                                 {"note", event.note}});
  add_to_timeline({.kind = "revision",
                   .subject = event.agent.str(),
                   .action = name_of(event.cause),
                   .summary = fmt::format("{} sent back: {}", event.agent, name_of(event.cause)),
                   .agent = event.agent});
}

void Projector::add_to_timeline(const WorkStep& step) const {
  auto fleet = step.fleet;
  if (!fleet && step.agent) fleet = mesh::fleet_of(mesh::History{log_, position_}, *step.agent);
  database_.insert("timeline", {{"position", position_},
                                {"ts", time_},
                                {"kind", step.kind},
                                {"fleet_id", fleet.value_or(FleetId{})},
                                {"message_id", step.subject},
                                {"agent_id", step.agent},
                                {"action", step.action},
                                {"assurance", assurance_},
                                {"repository", step.repository},
                                {"summary", step.summary}});
}

void TextEraser::operator()(const TestsRan& event) const {
  database.run("UPDATE test_results SET output_end = ? WHERE test_run_id = ?", Text{}, event.id);
}

void TextEraser::operator()(const RevisionRequested& event) const {
  database.run("UPDATE revisions SET note = ? WHERE position = ?", event.note, position);
}

}  // namespace meshledger::projections
