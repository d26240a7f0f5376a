#include "inspect/views/log_entries/log_entry_builder.hpp"
#include "mesh/testing/rules.hpp"
#include "projections/queries/landings.hpp"
#include "schema/json/test_results.hpp"

namespace meshledger::inspect {
namespace {

JsonObject about_any(const LogEntryBuilder& builder, const std::optional<AgentId>& agent,
                     std::initializer_list<JsonField> more) {
  return agent ? builder.about(*agent, more) : object_of(more);
}

JsonObject about_landing(const mesh::History& history, const LandingId& id,
                         std::initializer_list<JsonField> more) {
  const auto terms = history.last(mesh::keys::landing(id));
  if (!terms) return object_of(more, object_of({{"landing_id", id}}));
  return object_of(more, object_of({{"fleet_id", projections::home_of(history, *terms)},
                                    {"agent_id", terms->agent},
                                    {"landing_id", id},
                                    {"target", terms->target}}));
}

}  // namespace

LogEntry LogEntryBuilder::operator()(const TestsRan& event) const {
  return {"tests_ran", about_any(*this, event.agent,
                                 {{"test_run_id", event.id},
                                  {"purpose", event.purpose},
                                  {"passed", event.has_passed()},
                                  {"sandbox", event.sandbox},
                                  {"tests", json_of_tests(event)}})};
}

LogEntry LogEntryBuilder::operator()(const RevisionRequested& event) const {
  return {"revision_requested", about(event.agent, {{"cause", event.cause}})};
}

LogEntry LogEntryBuilder::operator()(const LandingQueued& event) const {
  return {"landing_queued", about_landing(history, event.landing,
                                          {{"branch", event.branch}, {"commit", event.commit}})};
}

LogEntry LogEntryBuilder::operator()(const LandingMoved& event) const {
  return {"landing_moved",
          about_landing(history, event.landing,
                        {{"stage", event.stage}, {"code", event.code}, {"commit", event.result}})};
}

LogEntry LogEntryBuilder::operator()(const WorkDiscarded& event) const {
  return {"work_discarded",
          about_any(*this, event.agent, {{"branch", event.branch}, {"commit", event.commit}})};
}

LogEntry LogEntryBuilder::operator()(const RepositoryNoted& event) const {
  if (const auto terms = history.last(mesh::keys::council(MessageId{event.subject}))) {
    return {"repository_noted",
            object_of({{"fleet_id", terms->fleet}, {"message_id", event.subject}})};
  }
  const auto run = history.last(mesh::keys::test_run(TestRunId{event.subject}));
  return {"repository_noted",
          about_any(*this, run ? run->agent : std::nullopt, {{"test_run_id", event.subject}})};
}

}  // namespace meshledger::inspect
