#include "inspect/verify/index_audit.hpp"

#include <algorithm>

#include "schema/errors.hpp"

namespace meshledger::inspect {

IndexAudit::IndexAudit(const eventlog::Snapshot& log, const eventlog::Indexer& indexer,
                       Findings& caught)
    : log_{log}, indexer_{indexer}, caught_{caught} {}

void IndexAudit::take(const Event& event) {
  const auto changes = indexer_.changes(event);
  for (const auto& key : changes.dropped) drop(key, event.position);
  for (const auto& key : changes.added) {
    auto entry = key.entry(event.position);
    if (log_.has_index_entry(entry)) {
      ++found_;
    } else {
      absent_.emplace(std::move(entry), event.position);
    }
  }
}

void IndexAudit::finish() {
  for (const auto& [entry, position] : absent_) {
    caught_.add("index.missing_entry", subject_of(position),
                "the index should list this event as {}, and does not", to_hex(entry));
  }
  if (found_ == log_.index_size() && stale_.empty()) return;

  log_.for_each_index_entry([this](std::string_view entry) {
    if (!stale_.contains(std::string{entry}) && is_given_by_an_event(entry)) return;
    const auto position = eventlog::IndexKey::position_in(entry);
    caught_.add("index.unexpected_entry", position ? subject_of(*position) : "index",
                "the index holds {}, which no event accounts for", to_hex(entry));
  });
}

void IndexAudit::drop(const eventlog::IndexKey& key, Position by) {
  for (auto entry = absent_.lower_bound(key.bytes());
       entry != absent_.end() && entry->first.starts_with(key.bytes());) {
    entry = absent_.erase(entry);
  }
  for (const auto position : log_.positions(key)) {
    if (position < by) stale_.insert(key.entry(position));
  }
}

bool IndexAudit::is_given_by_an_event(std::string_view entry) const {
  const auto position = eventlog::IndexKey::position_in(entry);
  if (!position) return false;
  try {
    return std::ranges::any_of(indexer_.changes(log_.event(*position, Reading::typed_fields)).added,
                               [&](const auto& key) { return key.entry(*position) == entry; });
  } catch (const DamagedLedger&) {
    return false;
  } catch (const NewerLedger&) {
    return false;  // An intact one would have ended the verification, so this one is altered.
  }
}

}  // namespace meshledger::inspect
