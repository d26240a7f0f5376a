// These lines go to event streams, so they hold no prompt and no command.

#include "inspect/views/log_entries/log_entry_builder.hpp"

namespace meshledger::inspect {

LogEntry LogEntryBuilder::operator()(const SessionStarted& event) const {
  return {"session_started",
          about(event.agent,
                {{"session_id", event.session}, {"host", event.host}, {"model", event.model}})};
}

LogEntry LogEntryBuilder::operator()(const SessionEnded& event) const {
  return {"session_ended",
          about(event.agent, {{"session_id", event.session}, {"reason", event.reason}})};
}

LogEntry LogEntryBuilder::operator()(const PromptGiven& event) const {
  return {"prompt_given", about(event.agent, {{"session_id", event.session}})};
}

LogEntry LogEntryBuilder::operator()(const CommandRan& event) const {
  return {"command_ran", about(event.agent, {{"session_id", event.session}})};
}

LogEntry LogEntryBuilder::operator()(const FileEdited& event) const {
  return {"file_edited",
          about(event.agent,
                {{"session_id", event.session}, {"path", event.path}, {"means", event.means}})};
}

LogEntry LogEntryBuilder::operator()(const EditsMissed& event) const {
  return {"edits_missed", about(event.agent, {{"session_id", event.session}})};
}

LogEntry LogEntryBuilder::operator()(const UsageReported& event) const {
  return {"usage_reported", about(event.agent, {{"session_id", event.session},
                                                {"model", event.model},
                                                {"input_tokens", event.usage.input_tokens},
                                                {"output_tokens", event.usage.output_tokens}})};
}

}  // namespace meshledger::inspect
