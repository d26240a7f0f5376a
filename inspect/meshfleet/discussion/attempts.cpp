#include <algorithm>
#include <map>
#include <tuple>

#include "inspect/meshfleet/discussion/derivation.hpp"

namespace meshledger::inspect::discussion {
namespace {

using enum DiscussionFindings::Weight;

/// The attempt as one receipt tells it.
struct Step : Attempt {
  Field time;
};

bool is_terminal(WakeState state) { return state > WakeState::started; }

std::optional<Step> step_in(Field receipt, std::string_view discussion, const Post& root,
                            DiscussionFindings& findings) {
  const auto action = receipt["action"].text();
  const auto head = receipt["message_id"].text();
  const auto wake = WakeAction::parse(action);
  if (!wake) {
    if (action.starts_with("discussion.") && !is_sending_of(root, action)) {
      findings.add(warning, "discussion.unmatched_receipt", head,
                   "{} is neither a wake nor the sending of turn 1", action);
    }
    return std::nullopt;
  }
  const auto json = parse_javascript_json(receipt["note"].text());
  const auto note = json ? Field{*json} : Field{};
  const auto deadline = note["deadline"].number();
  const auto reply = note["reply_message_id"];
  const bool needs_reply = wake->state == WakeState::completed || reply.is_present();
  if (note["discussion_id"] != discussion || note["head_message_id"] != head || !deadline ||
      (needs_reply && reply.text().empty())) {
    findings.add(warning, "discussion.malformed_receipt_note", head, "the note of {} is {}", action,
                 receipt["note"]);
    return std::nullopt;
  }
  return Step{{.id = wake->attempt,
               .head = std::string{head},
               .turn = wake->turn,
               .agent = std::string{receipt["agent_id"].text()},
               .deadline = *deadline,
               .state = wake->state,
               .reply = wake->state == WakeState::completed ? std::string{reply.text()} : ""},
              receipt["timestamp"]};
}

bool are_in_conflict(const std::vector<Step>& steps) {
  std::set<std::tuple<std::string_view, std::int64_t, std::string_view, double>> identities;
  std::set<std::pair<WakeState, std::string_view>> endings;
  for (const auto& step : steps) {
    identities.emplace(step.head, step.turn, step.agent, step.deadline);
    if (is_terminal(step.state)) endings.emplace(step.state, step.reply);
  }
  return identities.size() > 1 || endings.size() > 1;
}

/// `head` is the post that the first of `steps` is on, or null if no attempt may be on it.
bool are_sound(const std::vector<Step>& steps, const Post* head, DiscussionFindings& findings) {
  const auto& first = steps.front();
  if (std::ranges::count(steps, WakeState::reserved, &Step::state) == 0) {
    findings.add(warning, "discussion.attempt_missing_reservation", first.head,
                 "attempt {} was never reserved", first.id);
  } else if (are_in_conflict(steps)) {
    findings.add(
        fatal, "discussion.attempt_identity_conflict", first.head,
        "the receipts of attempt {} differ in their message, turn, agent, deadline or ending",
        first.id);
  } else if (head == nullptr) {
    findings.add(warning, "discussion.receipt_on_invalid_head", first.head,
                 "attempt {} answers it, but it is not a turn", first.id);
  } else if (head->recipient != first.agent) {
    findings.add(warning, "discussion.unauthorized_attempt_agent", first.head,
                 "attempt {} should be by {}, but is by {}", first.id, head->recipient,
                 first.agent);
  } else {
    return true;
  }
  return false;
}

Attempt furthest_of(const std::vector<Step>& steps, const Envelope::Policy& policy,
                    DiscussionFindings& findings) {
  const Step* furthest = &*std::ranges::find(steps, WakeState::reserved, &Step::state);
  for (const auto& step : steps) {
    const auto deadline = std::min(step.deadline, policy.deadline);
    const auto time = step.time.magnitude();
    if (step.state == WakeState::completed && (!time || *time > deadline)) {
      findings.add(warning, "discussion.late_completion", step.head,
                   "attempt {} was due at {}, and completed at {}", step.id, deadline, step.time);
    } else if (step.state > furthest->state) {
      furthest = &step;
    }
  }
  return *furthest;
}

}  // namespace

std::vector<Field> receipts_in_order(const std::vector<Thread>& threads) {
  std::map<std::int64_t, Field> by_order;
  for (const auto& thread : threads) {
    for (const auto& receipt : thread.receipts) by_order.emplace(receipt.order, receipt.record);
  }
  std::vector<Field> receipts;
  receipts.reserve(by_order.size());
  for (const auto& [order, receipt] : by_order) receipts.push_back(receipt);
  return receipts;
}

std::vector<Attempt> gather_attempts(std::string_view id, const std::vector<Thread>& threads,
                                     const Posts& posts, DiscussionFindings& findings) {
  std::vector<std::vector<Step>> histories;
  std::map<std::string, std::size_t> places;
  for (const auto receipt : receipts_in_order(threads)) {
    const auto step = step_in(receipt, id, posts.root, findings);
    if (!step) continue;
    const auto [place, is_new] = places.emplace(step->id, histories.size());
    if (is_new) histories.emplace_back();
    histories[place->second].push_back(*step);
  }

  std::map<std::string_view, const Post*> heads{{posts.root.id, &posts.root}};
  for (const auto& post : posts.eligible) heads.emplace(post.id, &post);

  std::vector<Attempt> attempts;
  for (const auto& steps : histories) {
    if (!are_sound(steps, heads[steps.front().head], findings)) continue;
    const auto& attempt = attempts.emplace_back(furthest_of(steps, posts.policy, findings));
    if (attempt.turn > posts.policy.max_turns) {
      findings.add(warning, "discussion.attempt_beyond_budget", attempt.head,
                   "attempt {} is at turn {}, and the last is {}", attempt.id, attempt.turn,
                   posts.policy.max_turns);
    }
  }
  return attempts;
}

}  // namespace meshledger::inspect::discussion
