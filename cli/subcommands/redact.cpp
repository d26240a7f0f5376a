#include <stdexcept>

#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "cli/workspace.hpp"
#include "mesh/redaction.hpp"
#include "schema/limits.hpp"
#include "schema/unicode.hpp"

namespace meshledger::cli {
namespace {

constexpr std::string_view position_prefix = "event:";

/// A redaction cannot be undone, so a name that could mean two things is refused.
std::vector<Position> events_named(Workspace& workspace, const std::string& name) {
  if (name.starts_with(position_prefix)) {
    if (const auto index = from_decimal<std::uint64_t>(name.substr(position_prefix.size())))
      return {Position{*index}};
  }
  const auto events_of = [&](const std::string& id) {
    return mesh::events_of(mesh::History{workspace.log().read()}, id);
  };
  std::vector<std::vector<Position>> meanings;
  if (auto events = events_of(name); !events.empty()) meanings.push_back(std::move(events));
  for (const auto* table : {"messages", "agents"}) {
    if (const auto id = workspace.id_named(table, name); id && id != name)
      meanings.push_back(events_of(*id));
  }
  const auto index = from_decimal<std::uint64_t>(name);
  if (index && *index < workspace.log().read().end().index) meanings.push_back({Position{*index}});

  if (meanings.size() > 1) {
    throw std::invalid_argument{
        fmt::format("{} could mean more than one thing; give the whole id, or {}POSITION", name,
                    position_prefix)};
  }
  return meanings.empty() ? std::vector<Position>{} : meanings.front();
}

/// Returns the events that were redacted.
Outcome<std::vector<Position>> record_redaction(eventlog::Log& log,
                                                const std::vector<Position>& events,
                                                const std::string& reason) {
  auto batch = log.write();
  const mesh::Redact command{.events = with_fingerprints(mesh::History{batch}, events),
                             .reason = Text::seal(reason)};
  const auto accepted =
      mesh::execute(batch, {.actor = Actor::the_operator()}, mesh::rule_for(command));
  if (!accepted) return accepted.refusal();
  std::vector<Position> redacted;
  for (const auto* redaction : accepted->all<TextRedacted>()) redacted.push_back(redaction->event);
  std::move(batch).commit();
  return redacted;
}

int run(const Given& given) {
  const auto name = given.find("ID").value_or("");
  const auto reason = as_utf8(given.find("--reason").value_or(""));
  if (is_blank(reason) || reason.size() > limits::payload_bytes)
    throw std::invalid_argument{"--reason must say why, in at most 64 KiB"};
  given.settings.require_operator("redact");
  Workspace workspace{given.settings, Workspace::IfAbsent::refuse};
  if (workspace.log().binding()) {
    throw Denial{
        "a clustered ledger cannot be redacted: its stream, which denies deleting, and every other "
        "replica would keep the text. Revoke the secret; or `meshledger backup` the ledger, redact "
        "that copy, make a new cluster of it, and delete the old stream and its replicas"};
  }
  workspace.dispatcher().advance();

  const auto events = events_named(workspace, name);
  if (events.empty())
    throw Denial{fmt::format("there is no message, agent, template, run, task or event {}", name)};
  const auto redacted = record_redaction(workspace.log(), events, reason);
  if (!redacted)
    throw Denial{fmt::format("{} was not redacted: {}", name, redacted.refusal().message)};
  workspace.store().advance_fully(ProgressBar{"Updating the tables"}.progress());
  for (const auto position : *redacted) {
    const auto event = workspace.log().read().event(position, Reading::typed_fields);
    print(fmt::format("Removed the text of event {} ({}).\n", position.index, kind_of(event.body)));
  }
  print("Free space in the files may still hold it. `meshledger compact` erases that.\n");
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::redact() {
  using enum Parameter::Takes;
  return {.name = "redact",
          .summary = "Remove text from every view, for good, and record that it was done",
          .parameters =
              {{.name = "ID",
                .help = "A message, council, agent, template, run, task or letter; or an event's "
                        "position, from `inspect --events`",
                .takes = exactly_one},
               {.name = "--reason", .help = "Why. It is kept in the log", .takes = exactly_one}},
          .run = run};
}

}  // namespace meshledger::cli
