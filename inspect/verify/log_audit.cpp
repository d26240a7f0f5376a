#include "inspect/verify/log_audit.hpp"

#include "mesh/imports/rules.hpp"
#include "schema/errors.hpp"

namespace meshledger::inspect {
namespace {

Check check_for(Refusal::Code violation, const Event& first) {
  if (violation == Refusal::bad_signature) {
    if (std::holds_alternative<MailSigned>(first.body)) return Check{"mail.bad_signature"};
    return std::holds_alternative<TestsRan>(first.body) ? Check{"test_run.bad_signature"}
                                                        : Check{"ballot.bad_signature"};
  }
  if (violation == Refusal::task_gated) return Check{"task.before_dependencies"};
  if (violation == Refusal::no_permit) return Check{"task.over_permits"};
  if (violation == Refusal::task_ended) return Check{"task.second_result"};
  return Check{"event.unlawful"};
}

}  // namespace

LogAudit::LogAudit(const eventlog::Snapshot& log, const eventlog::Indexer& indexer,
                   Findings& caught)
    : log_{log},
      caught_{caught},
      index_{log, indexer, caught},
      has_redactions_{mesh::History{log}.has(mesh::keys::redactions())} {}

LogFacts LogAudit::run(const std::set<Position>& ends, const std::stop_token& stop) {
  const auto check_until = [&](Position end) {
    while (position_ < std::min(end, log_.end()) && !stop.stop_requested()) check_next();
  };
  for (const auto end : ends) {
    check_until(end);
    if (tree_ && position_ == end) facts_.prefixes[end] = {.root = tree_->root(), .time = latest_};
  }
  check_until(log_.end());
  if (!stop.stop_requested()) finish();
  mail_.finish(stop);
  return facts_;
}

void LogAudit::check_next() {
  if (!command_.empty() && command_.back().ends_command) replay_command();

  const auto position = position_;
  position_ = position.next();
  std::optional<Event> event;
  if (const auto stored = log_.stored(position)) {
    ++stored_count_;
    check_tree(position, stored->hashes);
    event = read(position, *stored);
  } else {
    position_ = log_.stored_after(position);
    tree_.reset();
    caught_.add("event.missing", subject_of(position), "the log skips to event {}",
                position_.index);
  }
  if (!event) {
    command_.clear();
    return;
  }
  index_.take(*event);
  mail_.take(*event);
  note(*event);
  command_.push_back(*std::move(event));
}

void LogAudit::note(const Event& event) {
  const auto* created = std::get_if<LedgerCreated>(&event.body);
  if (created != nullptr && !facts_.ledger) facts_.ledger = created->ledger;
  if (std::holds_alternative<ImportBegan>(event.body))
    import_end_ = std::max(import_end_, mesh::end_of_import(event));
  if (std::holds_alternative<TextRedacted>(event.body)) ++facts_.redactions;
  if (const auto* run = std::get_if<TestsRan>(&event.body))
    facts_.test_keys.emplace(run->seal.key.hex(), event.position);
  if (event.actor.is_imported()) ++facts_.imported;
}

void LogAudit::finish() {
  if (!command_.empty() && !command_.back().ends_command) {
    caught_.add("event.unfinished_command", subject_of(command_.back().position),
                "the log ends in the middle of a command");
  }
  replay_command();
  index_.finish();

  if (position_.index == 0) {
    caught_.add("event.missing", subject_of({0}), "the log has no events");
  }
  if (position_ < import_end_) {
    caught_.add("event.missing", subject_of(position_),
                "the import runs to event {}, and the log ends", import_end_.index - 1);
  }
  if (log_.stored_count() != stored_count_) {
    caught_.add("event.misfiled", "events",
                "the log stores {} records, but only {} have a position as their key",
                log_.stored_count(), stored_count_);
  }
  facts_.end = position_;
  if (tree_) facts_.root = tree_->root();
}

std::optional<Event> LogAudit::read(Position position, const eventlog::Snapshot::Stored& stored) {
  bool is_intact = false;
  try {
    const Record record{stored.record};
    const auto leaf = eventlog::hash_leaf(record.event_bytes());
    is_intact = stored.hashes.starts_with(leaf.view());
    if (!is_intact) {
      caught_.add("event.hash_mismatch", subject_of(position),
                  "the tree holds the leaf {}, but the event hashes to {}",
                  to_hex(stored.hashes.substr(0, Digest::size)), leaf.hex());
    }
    auto event = record.event(Reading::with_text);
    check_order(event, position);
    event.position = position;
    check_texts(event, record.text_count());
    return event;
  } catch (const DamagedLedger& damage) {
    caught_.add("event.unreadable", subject_of(position), "{}", damage.what());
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
    caught_.add("tree.hash_mismatch", subject_of(position),
                "the subtrees that end here should hash to {}, but the tree holds {}",
                to_hex(expected), to_hex(hashes));
  }
}

void LogAudit::check_order(const Event& event, Position position) {
  if (event.position != position) {
    caught_.add("event.position_mismatch", subject_of(position),
                "the event says that it is event {}", event.position.index);
  }
  if (event.time < latest_) {
    caught_.add("event.time_reversed", subject_of(position),
                "its time is {}, but that of the event before is {}", to_milliseconds(event.time),
                to_milliseconds(latest_));
  }
  if (event.original_time && event.actor.assurance != Assurance::imported) {
    caught_.add("event.backdated", subject_of(position),
                "it claims to have happened at {}, which only an imported event may",
                to_milliseconds(*event.original_time));
  }
  latest_ = event.time;
}

void LogAudit::check_texts(const Event& event, std::size_t stored_texts) {
  const auto texts = texts_in(event.body);
  const bool is_redacted =
      has_redactions_ && mesh::History{log_}.has(mesh::keys::redaction(event.position));
  for (const auto* text : texts) {
    const auto& detached = text->detached();
    if (is_redacted) {
      if (!detached) continue;
      caught_.add("text.not_removed", subject_of(event.position),
                  "this {} was redacted, and still has {} bytes of text", kind_of(event.body),
                  detached->content.size());
    } else if (!detached) {
      caught_.add("text.missing", subject_of(event.position),
                  "the text of this {} with digest {} is gone", kind_of(event.body),
                  text->digest().hex());
    } else if (const auto digest = detached->digest(); digest != text->digest()) {
      caught_.add("text.digest_mismatch", subject_of(event.position),
                  "this {} holds the digest {}, but its text hashes to {}", kind_of(event.body),
                  text->digest().hex(), digest.hex());
    }
  }
  if (stored_texts > texts.size()) {
    caught_.add("text.unexpected", subject_of(event.position),
                "the event has {} texts, but its record holds {}", texts.size(), stored_texts);
  }
}

void LogAudit::replay_command() {
  if (command_.empty()) return;
  const auto unreviewable = [&](const std::exception& fault) {
    caught_.add("event.unlawful", subject_of(command_.front().position),
                "the event depends on earlier events that cannot be read: {}", fault.what());
  };
  try {
    if (const auto violation = replay_checker_.check_command(command_)) {
      caught_.add(check_for(violation->refusal.code, command_.front()),
                  subject_of(violation->position), "{}", violation->refusal.message);
    }
  } catch (const DamagedLedger& damage) {
    unreviewable(damage);
  } catch (const NewerLedger& altered) {
    unreviewable(altered);
  }
  command_.clear();
}

}  // namespace meshledger::inspect
