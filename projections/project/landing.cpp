#include "mesh/landing/landing.hpp"

#include "projections/project/projector.hpp"
#include "projections/queries/landings.hpp"

namespace meshledger::projections {
namespace {

/// The summary leaves out the move's note, and so needs no erasing.
WorkStep step_for(const mesh::History& history, const LandingQueued& terms,
                  const LandingMoved& move) {
  auto summary = fmt::format("{}: {}", title_of(terms), name_of(move.stage));
  if (move.result && (move.stage == LandingStage::moving || move.stage == LandingStage::landed))
    summary += " as " + abbreviated(*move.result);
  if (move.code) summary += fmt::format(" ({})", *move.code);
  return {.kind = "landing",
          .subject = terms.landing.str(),
          .action = name_of(move.stage),
          .summary = std::move(summary),
          .agent = terms.agent,
          .fleet = home_of(history, terms),
          .repository = terms.repository};
}

}  // namespace

void Projector::operator()(const LandingQueued& event) const {
  const auto step = step_for({log_, position_}, event, {.landing = event.landing});
  database_.insert("landings", {{"position", position_},
                                {"id", event.landing},
                                {"fleet_id", step.fleet},
                                {"repository", event.repository},
                                {"target", event.target},
                                {"host", event.host},
                                {"directory", event.directory},
                                {"source_commit", event.commit},
                                {"branch", event.branch},
                                {"agent_id", event.agent},
                                {"run_id", event.run},
                                {"pushes", event.pushes},
                                {"opens_pull_request", event.opens_pull_request},
                                {"accepts_flagged", event.accepts_flagged},
                                {"queued_at", time_},
                                {"queued_by", actor_},
                                {"assurance", assurance_},
                                {"stage", LandingStage::queued},
                                {"updated_at", time_},
                                {"title", title_of(event)},
                                {"message", event.message}});
  add_to_timeline(step);
}

void Projector::operator()(const LandingMoved& event) const {
  database_.run(
      "UPDATE landings SET stage = ?, updated_at = ?, last_move = ?, onto_commit = ?,"
      " result_commit = ?, test_run_id = ?, review_fleet_id = ?, council_id = ?, awaited = ?,"
      " code = ?, note = ?, pull_request = ? WHERE id = ?",
      event.stage, time_, position_, event.onto, event.result, event.tests, event.review,
      event.council, event.awaited, event.code, event.note, event.pull_request, event.landing);
  database_.run("DELETE FROM landing_authors WHERE landing_id = ?", event.landing);
  for (const auto& [agent, commit] : event.authors) {
    database_.insert("landing_authors",
                     {{"landing_id", event.landing}, {"agent_id", agent}, {"head_commit", commit}});
  }
  const mesh::History history{log_, position_};
  if (const auto terms = history.last(mesh::keys::landing(event.landing)))
    add_to_timeline(step_for(history, *terms, event));
}

void Projector::operator()(const WorkDiscarded& event) const {
  database_.insert("discards", {{"position", position_},
                                {"repository", event.repository},
                                {"branch", event.branch},
                                {"head_commit", event.commit},
                                {"agent_id", event.agent},
                                {"timestamp", time_}});
  add_to_timeline(
      {.kind = "discard",
       .subject = event.commit,
       .action = "discarded",
       .summary = fmt::format("{} discarded at {}", event.branch, abbreviated(event.commit)),
       .agent = event.agent,
       .repository = event.repository});
}

void TextEraser::operator()(const LandingQueued& event) const {
  database.run("UPDATE landings SET message = ? WHERE position = ?", event.message, position);
}

void TextEraser::operator()(const LandingMoved& event) const {
  database.run("UPDATE landings SET note = ? WHERE id = ? AND last_move = ?", event.note,
               event.landing, position);
}

}  // namespace meshledger::projections
