#include "bridges/web/views/work.hpp"

#include "inspect/views/test_views.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/testing/rules.hpp"
#include "platform/formats/gist.hpp"
#include "projections/queries/landings.hpp"
#include "projections/queries/timeline.hpp"
#include "schema/json/test_results.hpp"
#include "schema/limits.hpp"

namespace meshledger::web {
namespace {

/// The end of what each command printed that did not pass.
JsonArray failing_output_of(const TestsRan& run) {
  JsonArray outputs;
  const auto add = [&outputs](const TestResult& result) {
    if (result.has_passed()) return;
    outputs.emplace_back(
        object_of({{"name", result.name}, {"text", without_colours(result.output_end.content())}}));
  };
  if (run.setup) add(*run.setup);
  std::ranges::for_each(run.results, add);
  return outputs;
}

}  // namespace

JsonObject work_in(const mesh::History& history, const AttemptId& attempt) {
  JsonObject work;
  const auto queued = history.last(mesh::keys::attempt(attempt));
  if (!queued) return work;
  const Position before{queued->position.index - 1};
  if (const auto cause = history.event_at(before);
      cause && std::holds_alternative<RevisionRequested>(cause->body)) {
    const auto revision = history.fact<RevisionRequested>(before, Reading::with_text);
    set_member(work, "revision",
               object_of({{"cause", revision.cause}, {"note", revision.note.content()}}));
  }
  const auto ending = history.last(mesh::keys::ending(attempt));
  if (!ending) return work;
  const auto assessment = projections::assessment_of(history, *ending, Reading::with_text);
  if (assessment.tests) set_member(work, "failing_output", failing_output_of(*assessment.tests));
  return inspect::with_assessment(assessment, std::move(work));
}

JsonObject json_of(const mesh::History& history, const mesh::Landing& landing) {
  const auto& [terms, state] = landing;
  std::vector<AgentId> authors;
  authors.reserve(state.authors.size());
  for (const auto& author : state.authors) authors.push_back(author.agent);
  return inspect::with_assessment(
      projections::assessment_of(history, state),
      object_of({{"id", terms.landing},
                 {"title", projections::title_of(terms)},
                 {"stage", state.stage},
                 {"queued_at", terms.time},
                 {"since", state.time},
                 {"authors", authors},
                 {"onto", state.onto},
                 {"result", state.result},
                 {"pull_request", state.pull_request},
                 {"council_id", state.council},
                 {"note", state.note ? std::optional{state.note->content()} : std::nullopt}}));
}

JsonArray json_of_landings(const mesh::History& history, const std::vector<LandingId>& ids) {
  JsonArray landings;
  for (const auto& id : ids) {
    if (const auto landing = mesh::Landing::load(history, id, Reading::with_text))
      landings.emplace_back(json_of(history, *landing));
  }
  return landings;
}

JsonArray work_steps_in(sqlite::Database& database, const FleetId& fleet) {
  JsonArray steps;
  for (const auto& row : projections::latest_work_steps(database, fleet, limits::listed_in_view)) {
    steps.emplace_back(
        object_of({{"time", row.time},
                   {"kind", row.kind},
                   {"action", row.action},
                   {"agent", row.agent ? std::optional{party(database, *row.agent)} : std::nullopt},
                   {"summary", row.kind == "revision" ? "" : preview_of(row.summary)}}));
  }
  return steps;
}

}  // namespace meshledger::web
