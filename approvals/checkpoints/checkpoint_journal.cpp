#include "approvals/checkpoints/checkpoint_journal.hpp"

#include <climits>

#include "eventlog/copy_mark.hpp"
#include "schema/limits.hpp"
#include "settings/ledger_key.hpp"

namespace meshledger::approvals {

LedgerId ledger_id_of(const eventlog::Log& log) {
  const auto first = log.read().event({0}, Reading::typed_fields);
  const auto* created = std::get_if<LedgerCreated>(&first.body);
  return created == nullptr ? LedgerId{} : created->ledger;
}

CheckpointJournal::CheckpointJournal(const Path& keys, const LedgerId& ledger)
    : ledger_{ledger},
      folder_{settings::key_file_of(keys, ledger).replace_extension("checkpoints")} {}

std::string CheckpointJournal::restores() const {
  return content_if_any(folder_ / "restores", limits::note_bytes);
}

void CheckpointJournal::add_restore(const std::string& line) const {
  auto lines = restores() + line;
  while (lines.size() > limits::note_bytes) lines.erase(0, lines.find('\n') + 1);
  replace_file(folder_ / "restores", lines);
}

std::optional<Path> CheckpointJournal::followed() const {
  const auto file = folder_ / "ledger";
  return exists(file) ? std::optional<Path>{read_file(file, PATH_MAX)} : std::nullopt;
}

std::optional<Path> CheckpointJournal::original_of(const eventlog::Log& log) const try {
  const auto original = followed();
  if (!original || equivalent(*original, log.folder())) return std::nullopt;
  const eventlog::Log there{*original, eventlog::Access::read, log.indexer()};
  return ledger_id_of(there) == ledger_ ? original : std::nullopt;
} catch (const std::runtime_error&) {
  // The ledger has moved, and what it left behind is gone or unreadable.
  return std::nullopt;
}

std::optional<Path> CheckpointJournal::original_without(const TreeHead& head,
                                                        const eventlog::Log& log) const {
  const auto original = original_of(log);
  // One replica may be ahead of another, but both have the events of one stream.
  if (!original || log.binding()) return std::nullopt;
  const eventlog::Log there{*original, eventlog::Access::read, log.indexer()};
  return head.starts(there.read()) ? std::nullopt : original;
}

bool CheckpointJournal::is_copy(const eventlog::Log& log) const {
  return followed() ? original_of(log).has_value() : eventlog::is_unchanged_copy(log);
}

void CheckpointJournal::follow(const eventlog::Log& log) const {
  if (followed() != log.folder() && !eventlog::is_unchanged_copy(log))
    replace_file(folder_ / "ledger", log.folder().string());
}

}  // namespace meshledger::approvals
