#include "inspect/views/log_entries/log_entry_builder.hpp"
#include "schema/json/test_results.hpp"

namespace meshledger::inspect {

LogEntry LogEntryBuilder::operator()(const TestsRan& event) const {
  return {"tests_ran", object_of({{"tests", json_of_tests(event)}})};
}

LogEntry LogEntryBuilder::operator()(const RevisionRequested& event) const {
  return {"revision_requested", about(event.agent, {{"cause", event.cause}})};
}

LogEntry LogEntryBuilder::operator()(const LandingQueued& event) const {
  return {"landing_queued", object_of({{"landing_id", event.landing}})};
}

LogEntry LogEntryBuilder::operator()(const LandingMoved& event) const {
  return {"landing_moved", object_of({{"landing_id", event.landing}, {"stage", event.stage}})};
}

LogEntry LogEntryBuilder::operator()(const WorkDiscarded& event) const {
  return {"work_discarded", object_of({{"branch", event.branch}, {"commit", event.commit}})};
}

}  // namespace meshledger::inspect
