#include "inspect/verify/log_audit.hpp"

#include "mesh/review.hpp"
#include "schema/errors.hpp"

namespace meshledger::inspect {

LogAudit::LogAudit(const eventlog::Snapshot& log, const eventlog::Indexer& indexer, Report& report)
    : log_{log}, report_{report}, index_{log, indexer, report.caught} {
  // The rules look things up through the index, so with another one there can be no verdict.
  if (log.index_version() != indexer.version) {
    throw std::runtime_error{fmt::format(
        "the log's index has version {}, and this program reads {}; run `meshledger rebuild` first",
        log.index_version(), indexer.version)};
  }
}

const Event* LogAudit::next() {
  if (!command_.empty() && command_.back().ends_command) review_command();

  const auto position = position_;
  position_ = position.next();
  std::optional<Event> event;
  if (const auto stored = log_.stored(position)) {
    ++stored_count_;
    check_tree(position, stored->hashes);
    event = read(position, *stored);
  } else {
    position_ = log_.first_stored(position);
    tree_.reset();
    report_.caught.add("event.missing", subject_of(position), "the log skips to event {}",
                       position_.index);
  }
  if (!event) {
    command_.clear();
    return nullptr;
  }
  index_.take(*event);
  return &command_.emplace_back(*std::move(event));
}

void LogAudit::finish() {
  if (!command_.empty() && !command_.back().ends_command) {
    report_.caught.add("event.unfinished_command", subject_of(command_.back().position),
                       "the log ends in the middle of a command");
  }
  review_command();
  index_.finish();

  if (position_.index == 0) {
    report_.caught.add("event.missing", subject_of({0}), "the log has no events");
  }
  if (log_.stored_count() != stored_count_) {
    report_.caught.add("event.misfiled", "events",
                       "the log stores {} records, and only {} under a position",
                       log_.stored_count(), stored_count_);
  }
  report_.end = position_;
  if (tree_) report_.root = tree_->root();
}

std::optional<Event> LogAudit::read(Position position, const eventlog::Snapshot::Stored& stored) {
  bool is_intact = false;
  try {
    const Record record{stored.record};
    const auto leaf = eventlog::hash_leaf(record.event_bytes());
    is_intact = stored.hashes.starts_with(leaf.view());
    if (!is_intact) {
      report_.caught.add("event.hash_mismatch", subject_of(position),
                         "the tree holds the leaf {}, but the event hashes to {}",
                         to_hex(stored.hashes.substr(0, Digest::size)), leaf.hex());
    }
    auto event = record.event(Reading::with_text);
    check_order(event, position);
    event.position = position;
    check_texts(event, record.text_count());
    return event;
  } catch (const DamagedLedger& damage) {
    report_.caught.add("event.unreadable", subject_of(position), "{}", damage.what());
  } catch (const NewerLedger&) {
    if (is_intact) throw;
  }
  return std::nullopt;
}

void LogAudit::check_tree(Position position, std::string_view hashes) {
  if (!tree_) return;
  // Going on from the stored leaf reports an altered event once, and not at every node above it.
  const auto leaf = Digest::from(hashes.substr(0, Digest::size)).value_or(Digest{});
  if (const auto expected = tree_->extend(leaf); expected != hashes) {
    report_.caught.add("tree.hash_mismatch", subject_of(position),
                       "the subtrees that end here should hash to {}, but the tree holds {}",
                       to_hex(expected), to_hex(hashes));
  }
}

void LogAudit::check_order(const Event& event, Position position) {
  if (event.position != position) {
    report_.caught.add("event.position_mismatch", subject_of(position),
                       "the event says that it is event {}", event.position.index);
  }
  if (event.time < latest_) {
    report_.caught.add("event.time_reversed", subject_of(position),
                       "its time is {}, but that of the event before is {}",
                       to_milliseconds(event.time), to_milliseconds(latest_));
  }
  if (event.original_time && event.actor.assurance != Assurance::imported) {
    report_.caught.add("event.backdated", subject_of(position),
                       "it claims to have happened at {}, which only an imported event may",
                       to_milliseconds(*event.original_time));
  }
  latest_ = event.time;
}

void LogAudit::check_texts(const Event& event, std::size_t stored_texts) {
  const auto texts = texts_in(event.body);
  for (const auto* text : texts) {
    const auto& detached = text->detached();
    if (!detached) {
      report_.caught.add("text.missing", subject_of(event.position),
                         "the text of this {} with digest {} is gone", kind_of(event.body),
                         text->digest().hex());
    } else if (const auto digest = detached->digest(); digest != text->digest()) {
      report_.caught.add("text.digest_mismatch", subject_of(event.position),
                         "this {} holds the digest {}, but its text hashes to {}",
                         kind_of(event.body), text->digest().hex(), digest.hex());
    }
  }
  if (stored_texts > texts.size()) {
    report_.caught.add("text.unexpected", subject_of(event.position),
                       "the event has {} texts, but its record holds {}", texts.size(),
                       stored_texts);
  }
}

void LogAudit::review_command() {
  const auto command = std::exchange(command_, {});
  if (command.empty()) return;
  const auto unreviewable = [&](const std::exception& fault) {
    report_.caught.add("event.unlawful", subject_of(command.front().position),
                       "it rests on history that cannot be read: {}", fault.what());
  };
  try {
    if (const auto objection = mesh::review(log_, command)) {
      const bool is_signature = objection->refusal.code == Refusal::bad_signature;
      report_.caught.add(is_signature ? "ballot.bad_signature" : "event.unlawful",
                         subject_of(objection->position), "{}", objection->refusal.message);
    }
  } catch (const DamagedLedger& damage) {
    unreviewable(damage);
  } catch (const NewerLedger& altered) {
    unreviewable(altered);
  }
}

}  // namespace meshledger::inspect
