#include "projections/project/projector.hpp"

namespace meshledger::projections {

void Projector::operator()(const SessionStarted& event) const {
  database_.insert("sessions", {{"position", position_},
                                {"id", event.session},
                                {"agent_id", event.agent},
                                {"host", event.host},
                                {"model", event.model},
                                {"started_at", time_}});
  database_.run("UPDATE agents SET status = 'running', completed_at = NULL WHERE id = ?",
                event.agent);
}

void Projector::operator()(const SessionEnded& event) const {
  database_.run("UPDATE sessions SET ended_at = ?, reason = ? WHERE id = ? AND ended_at IS NULL",
                time_, event.reason, event.session);
  if (event.away_from) (*this)(AgentLeft{event.agent});
}

void Projector::operator()(const PromptGiven& event) const {
  database_.insert("prompts", {{"position", position_},
                               {"agent_id", event.agent},
                               {"session_id", event.session},
                               {"timestamp", time_},
                               {"prompt", event.prompt}});
}

void Projector::operator()(const CommandRan& event) const {
  database_.insert("commands", {{"position", position_},
                                {"agent_id", event.agent},
                                {"session_id", event.session},
                                {"timestamp", time_},
                                {"command", event.command}});
}

void Projector::operator()(const FileEdited& event) const {
  std::size_t lines = 0;
  for (const auto& hunk : event.hunks) lines += hunk.added.size();
  database_.insert("edits", {{"position", position_},
                             {"agent_id", event.agent},
                             {"session_id", event.session},
                             {"timestamp", time_},
                             {"repository", event.repository},
                             {"path", event.path},
                             {"means", event.means},
                             {"model", event.model},
                             {"added_lines", lines}});
}

void Projector::operator()(const EditsMissed& /*event*/) const {}

void Projector::operator()(const UsageReported& event) const {
  database_.insert("session_usage",
                   {{"position", position_},
                    {"agent_id", event.agent},
                    {"session_id", event.session},
                    {"timestamp", time_},
                    {"model", event.model},
                    {"input_tokens", event.usage.input_tokens},
                    {"output_tokens", event.usage.output_tokens},
                    {"cost_micro_usd", event.usage.cost},
                    {"cache_read_tokens", event.usage.cache_read_tokens.value_or(0)},
                    {"cache_write_tokens", event.usage.cache_write_tokens.value_or(0)}});
}

void TextEraser::operator()(const PromptGiven& event) const {
  database.run("UPDATE prompts SET prompt = ? WHERE position = ?", event.prompt, position);
}

void TextEraser::operator()(const CommandRan& event) const {
  database.run("UPDATE commands SET command = ? WHERE position = ?", event.command, position);
}

}  // namespace meshledger::projections
