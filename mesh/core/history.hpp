#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "eventlog/snapshot.hpp"
#include "mesh/core/keys.hpp"
#include "schema/errors.hpp"

namespace meshledger::mesh {

/// An event's body, with the parts of its envelope that replies show.
template <class Kind>
struct Fact : Kind {
  Position position;
  Time time;
  Assurance assurance{};
};

/// The events before some position, found through the index. Commands decide on the whole log;
/// the verifier, and the reply to a repeated request, look at it as it once stood. So it
/// takes no PresentKey, whose past the index has forgotten.
class History {
 public:
  /// `log` must outlive the history.
  explicit History(const eventlog::Snapshot& log) : History{log, log.end()} {}
  History(const eventlog::Snapshot& log, Position end) : log_{&log}, end_{end} {}

  History before(Position position) const { return {*log_, std::min(position, end_)}; }

  Position end() const { return end_; }

  LedgerId ledger() const { return fact<LedgerCreated>({0}, Reading::typed_fields).ledger; }

  /// Nothing if the history ends before it.
  std::optional<Event> event_at(Position position) const {
    if (position >= end_) return std::nullopt;
    return log_->event(position, Reading::typed_fields);
  }

  bool has(const HistoryKey& key) const { return lists_any(key); }

  template <class Kind>
  std::optional<Fact<Kind>> last(const Key<Kind>& key,
                                 Reading reading = Reading::typed_fields) const {
    const auto position = log_->last_position(key, end_);
    if (!position) return std::nullopt;
    return fact<Kind>(*position, reading);
  }

  template <class Kind>
  std::optional<Fact<Kind>> first(const Key<Kind>& key, Position start = {}) const {
    const auto position = log_->first_position(key, start);
    if (!position || *position >= end_) return std::nullopt;
    return fact<Kind>(*position, Reading::typed_fields);
  }

  /// Like `last`, for a fact that other facts prove to be there.
  template <class Kind>
  Fact<Kind> known(const Key<Kind>& key, Reading reading = Reading::typed_fields) const {
    if (auto found = last(key, reading)) return *std::move(found);
    throw DamagedLedger{"the log's index lacks an entry; run `meshledger verify`"};
  }

  /// Oldest first.
  template <class Kind>
  std::vector<Fact<Kind>> all(const Key<Kind>& key, Reading reading = Reading::typed_fields) const {
    return facts_at<Kind>(positions(key), reading);
  }

  /// Oldest first, from `start` on.
  template <class Kind>
  std::vector<Fact<Kind>> since(const Key<Kind>& key, Position start) const {
    std::vector<Fact<Kind>> facts;
    for (auto found = first(key, start); found; found = first(key, found->position.next()))
      facts.push_back(*found);
    return facts;
  }

  /// Newest first, and no more than `most`.
  template <class Kind>
  std::vector<Fact<Kind>> latest(const Key<Kind>& key, std::size_t most,
                                 Reading reading = Reading::typed_fields) const {
    std::vector<Fact<Kind>> facts;
    for (auto position = log_->last_position(key, end_); position && facts.size() < most;
         position = log_->last_position(key, *position))
      facts.push_back(fact<Kind>(*position, reading));
    return facts;
  }

  /// Reads from the newest back, and only as far as the first that matches.
  template <class Kind>
  std::optional<Fact<Kind>> last_that(const Key<Kind>& key, const auto& matches) const {
    for (auto position = log_->last_position(key, end_); position;
         position = log_->last_position(key, *position)) {
      if (auto found = fact<Kind>(*position, Reading::typed_fields); matches(found)) return found;
    }
    return std::nullopt;
  }

  /// The first event that the key lists, of whatever kind.
  std::optional<Event> first_event(const HistoryKey& key) const {
    const auto position = log_->first_position(key, {});
    return position ? event_at(*position) : std::nullopt;
  }

  /// For a reader that needs few of a key's events, or whose key lists several kinds.
  std::vector<Position> positions(const HistoryKey& key,
                                  const eventlog::Snapshot::PartFilter& is_wanted = {}) const {
    return listed(key, is_wanted);
  }

  /// The event at a position that the index gave.
  template <class Kind>
  Fact<Kind> fact(Position position, Reading reading) const {
    auto event = log_->event(position, reading);
    auto* body = std::get_if<Kind>(&event.body);
    if (body == nullptr) {
      throw DamagedLedger{fmt::format(
          "the log's index points wrongly at event {}; run `meshledger verify`", position.index)};
    }
    return {std::move(*body), position, event.happened_at(), event.actor.assurance};
  }

 protected:
  bool lists_any(const eventlog::IndexKey& key) const {
    return log_->last_position(key, end_).has_value();
  }

  std::vector<Position> listed(const eventlog::IndexKey& key,
                               const eventlog::Snapshot::PartFilter& is_wanted = {}) const {
    auto found = log_->positions(key, is_wanted);
    found.erase(std::ranges::lower_bound(found, end_), found.end());
    return found;
  }

  template <class Kind>
  std::vector<Fact<Kind>> facts_at(const std::vector<Position>& found, Reading reading) const {
    std::vector<Fact<Kind>> facts;
    facts.reserve(found.size());
    for (const auto position : found) facts.push_back(fact<Kind>(position, reading));
    return facts;
  }

 private:
  const eventlog::Snapshot* log_;
  Position end_;
};

}  // namespace meshledger::mesh
