#include "inspect/transfer/import.hpp"

#include "mesh/core/requests.hpp"
#include "mesh/imports/rules.hpp"

namespace meshledger::inspect {

bool is_new(const eventlog::Log& log) { return !log.binding() && log.read().end() <= Position{1}; }

std::optional<Path> imported_from(const eventlog::Log& log) {
  const auto event = mesh::History{log.read()}.event_at({1});
  const auto* import = event ? std::get_if<ImportBegan>(&event->body) : nullptr;
  return import != nullptr ? std::optional<Path>{import->source} : std::nullopt;
}

std::optional<Refusal> append_import(eventlog::Log& log, const Path& source, Translation events,
                                     const Progress& progress) {
  const mesh::BeginImport command{{.source = absolute(source).string(), .events = events.size()}};
  auto batch = log.write();
  if (const auto accepted =
          mesh::execute(batch, {.actor = Actor::system()}, mesh::rule_for(command));
      !accepted) {
    return accepted.refusal();
  }
  while (!events.empty()) {
    auto next = events.extract(events.begin());
    batch.append_imported(std::move(next.mapped().body), next.mapped().time);
    progress(command.import.events - events.size(), command.import.events);
  }
  std::move(batch).commit();
  return std::nullopt;
}

}  // namespace meshledger::inspect
