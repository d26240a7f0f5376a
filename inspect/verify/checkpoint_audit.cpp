#include "inspect/verify/checkpoint_audit.hpp"

namespace meshledger::inspect {
namespace {

std::string subject_of_place(const Path& path) {
  return path.empty() ? "checkpoint" : "checkpoint in " + path.string();
}

std::string contradiction_of(const approvals::TreeHead& head, const LogFacts& facts) {
  if (facts.end < head.end)
    return fmt::format("the log had {} events, and now has {}", head.end.index, facts.end.index);
  const auto prefix = facts.prefixes.find(head.end);
  return fmt::format("the first {} events had the root {}, and now have {}", head.end.index,
                     head.root.hex(),
                     prefix == facts.prefixes.end() ? "a gap" : prefix->second.root.hex());
}

}  // namespace

CheckpointAudit::CheckpointAudit(const TrustedCheckpoint& trusted, Report& report)
    : report_{report} {
  const auto checkpoint = trusted.key.open(trusted.note);
  if (!checkpoint) {
    report.caught.add(
        "checkpoint.bad_signature", "checkpoint",
        "the checkpoint has no valid signature by {}: it was altered, or another key signed it",
        trusted.key.text());
    return;
  }
  known_ = {.places = {{.path = {}, .heads = {checkpoint->head()}}}, .key = trusted.key.key};
  given_origin_ = checkpoint->origin;
}

CheckpointAudit::CheckpointAudit(approvals::KnownCheckpoints known, Report& report)
    : known_{std::move(known)}, report_{report} {}

std::set<Position> CheckpointAudit::ends() const {
  std::set<Position> ends;
  for (const auto& place : known_.places) {
    for (const auto& head : place.heads) ends.insert(head.end);
  }
  return ends;
}

void CheckpointAudit::judge(LogFacts& facts) const {
  const auto origin = approvals::Checkpoint::origin_of(facts.ledger.value_or(LedgerId{}));
  if (facts.ledger && given_origin_ && origin != *given_origin_) {
    report_.caught.add("checkpoint.foreign_ledger", "checkpoint",
                       "the checkpoint is for {}, but this log is {}", *given_origin_, origin);
    return;
  }
  for (const auto& place : known_.places) judge(place, facts);
  for (const auto& [path, reason] : known_.unreadable)
    report_.anomalies.add("checkpoint.unreadable", subject_of_place(path), "{}", reason);
  for (const auto& restore : known_.restores) {
    if (restore.resumed.end > facts.end) continue;
    report_.anomalies.add("checkpoint.restored", "restore " + restore.id(), "{}",
                          restore.describe());
  }
  check_test_keys(facts);
}

void CheckpointAudit::judge(const Place& place, LogFacts& facts) const {
  std::optional<approvals::TreeHead> contradicted;
  std::optional<Position> matched;
  for (const auto& head : place.heads) {
    const auto prefix = facts.prefixes.find(head.end);
    if (prefix != facts.prefixes.end() && prefix->second.root == head.root) {
      matched = head.end;
    } else if (known_.is_copy && facts.end < head.end) {
      facts.original_end = std::max(facts.original_end.value_or(head.end), head.end);
    } else {
      contradicted = head;
    }
  }
  if (contradicted) report_contradiction(place, *contradicted, facts);
  if (!matched || place.is_by_other_key) return;
  facts.proven_until = std::max(facts.proven_until.value_or(*matched), *matched);
  if (!place.path.empty()) facts.checkpoint_places.push_back(place.path.string());
}

void CheckpointAudit::report_contradiction(const Place& place, const approvals::TreeHead& head,
                                           const LogFacts& facts) const {
  const auto subject = subject_of_place(place.path);
  const auto detail = contradiction_of(head, facts);
  if (known_.is_copy) {
    report_.anomalies.add("checkpoint.copy_differs", subject, "{}", detail);
  } else if (place.is_by_other_key) {
    report_.anomalies.add("checkpoint.other_key", subject, "{}", detail);
  } else if (facts.end < head.end) {
    report_.caught.add("checkpoint.log_shortened", subject, "{}", detail);
  } else {
    report_.caught.add("checkpoint.root_mismatch", subject, "{}", detail);
  }
}

/// The log does not say which key is the ledger's, so only its checkpoints can.
void CheckpointAudit::check_test_keys(const LogFacts& facts) const {
  if (!known_.key) return;
  for (const auto& [key, first] : facts.test_keys) {
    if (key == known_.key->hex()) continue;
    report_.anomalies.add("test_run.foreign_key", subject_of(first),
                          "this is the first test run signed by {}, and the ledger's key is {}",
                          key, known_.key->hex());
  }
}

}  // namespace meshledger::inspect
