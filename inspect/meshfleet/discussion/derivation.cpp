#include "inspect/meshfleet/discussion/derivation.hpp"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

namespace meshledger::inspect::discussion {
namespace {

using enum DiscussionFindings::Weight;

/// Follows the replies from the root. Each step takes a later turn, so there are at most 32.
class Walk {
 public:
  Walk(const Posts& posts, const std::vector<Attempt>& attempts, DiscussionFindings& findings)
      : posts_{posts},
        attempts_{attempts},
        findings_{findings},
        course_{.policy = posts.policy, .transcript = {posts.root}} {
    for (const auto& attempt : attempts) by_id_.emplace(attempt.id, &attempt);
    while (step()) {
    }
  }

  /// Remarks on all that the walk did not take up.
  DerivedDiscussion finish(std::string_view discussion) && {
    for (const auto& post : posts_.kept) {
      if (authorized_.contains(post.id) || findings_.mention(post.id)) continue;
      findings_.add(warning, "discussion.unreachable_envelope", post.id,
                    "no chain of replies leads to its turn {}", post.turn);
    }
    for (const auto& attempt : attempts_) {
      if (!is_within_budget(attempt) || accounted_.contains(attempt.id)) continue;
      findings_.add(warning, "discussion.receipt_on_invalid_head", attempt.head,
                    "attempt {} is not part of the discussion's sequence of turns", attempt.id);
    }
    check_turns(discussion);
    return std::move(course_);
  }

 private:
  const Post& head() const { return course_.transcript.back(); }
  bool is_within_budget(const Attempt& attempt) const {
    return attempt.turn <= posts_.policy.max_turns;
  }

  void count(const Attempt& attempt) {
    course_.counted.push_back(attempt);
    accounted_.insert(attempt.id);
  }

  /// The first at this turn on the head. Null if there is none, or if it is not in a given state.
  const Attempt* attempt_at(std::int64_t turn,
                            std::optional<WakeState> state = std::nullopt) const {
    const auto found = std::ranges::find_if(attempts_, [&](const Attempt& attempt) {
      return attempt.turn == turn && is_within_budget(attempt) && attempt.head == head().id;
    });
    return found == attempts_.end() || (state && found->state != state) ? nullptr : &*found;
  }

  bool is_authorized(const Post& reply) {
    if (!reply.sender.is_same_as(head().recipient) || !reply.recipient.is_same_as(head().sender)) {
      findings_.add(fatal, "discussion.invalid_sender", reply.id,
                    "it should be from {}, but is from {}", head().recipient, reply.sender);
      return false;
    }
    const auto* attempt = by_id_[reply.attempt];
    if (attempt == nullptr || attempt->head != head().id || attempt->reply != reply.id ||
        attempt->turn != reply.turn) {
      findings_.add(warning, "discussion.unauthorized_reply", reply.id,
                    "no attempt {} at turn {} was completed with it", reply.attempt, reply.turn);
      return false;
    }
    authorized_.insert(reply.id);
    return true;
  }

  /// Returns whether to go on.
  bool step() {
    std::vector<const Post*> replies;
    for (const auto& post : posts_.eligible) {
      if (post.reply_to == head().id && is_authorized(post)) replies.push_back(&post);
    }
    if (replies.size() == 1) return accept(*replies.front());
    for (const auto* reply : replies) {
      findings_.add(fatal, "discussion.fork", reply->id, "it is one of {} replies to {}",
                    replies.size(), head().id);
    }
    if (replies.empty()) count_unanswered();
    return false;
  }

  void count_unanswered() {
    for (auto turn = head().turn + 1;; ++turn) {
      const auto* attempt = attempt_at(turn);
      if (attempt == nullptr) break;
      count(*attempt);
      if (attempt->state != WakeState::failed) return;
    }
  }

  bool accept(const Post& reply) {
    if (reply.turn > posts_.policy.max_turns) return false;
    std::vector<const Attempt*> spent;
    auto turn = head().turn + 1;
    for (; turn < reply.turn && attempt_at(turn, WakeState::failed) != nullptr; ++turn) {
      spent.push_back(attempt_at(turn, WakeState::failed));
    }
    const auto* last =
        turn < reply.turn ? attempt_at(turn, WakeState::deadman) : by_id_[reply.attempt];
    if (last == nullptr || turn > reply.turn) {
      findings_.add(fatal, "discussion.ordinal_discontinuity", head().id,
                    "its reply should be turn {}, but is turn {}", turn, reply.turn);
      accounted_.insert(reply.attempt);
      return false;
    }
    for (const auto* attempt : spent) count(*attempt);
    count(*last);
    if (last->state == WakeState::deadman) return false;
    course_.transcript.push_back(reply);
    return !reply.closes;
  }

  void check_turns(std::string_view discussion) {
    std::map<std::int64_t, std::vector<const Attempt*>> by_turn;
    for (const auto& attempt : attempts_) {
      if (is_within_budget(attempt) &&
          std::ranges::count(course_.transcript, attempt.head, &Post::id) > 0) {
        by_turn[attempt.turn].push_back(&attempt);
      }
    }
    std::vector<std::int64_t> turns;
    for (const auto& [turn, alike] : by_turn) {
      turns.push_back(turn);
      if (alike.size() == 1) continue;
      for (const auto* attempt : alike) {
        findings_.add(fatal, "discussion.duplicate_turn", attempt->head,
                      "attempt {} is one of {} at turn {}", attempt->id, alike.size(), turn);
      }
    }
    if (!turns.empty() && (turns.front() != 2 || turns.back() != 1 + std::ssize(turns))) {
      findings_.add(fatal, "discussion.ordinal_discontinuity", discussion,
                    "its attempts should take turns 2, 3 and so on, but take {}",
                    fmt::join(turns, ", "));
    }
  }

  const Posts& posts_;
  const std::vector<Attempt>& attempts_;
  DiscussionFindings& findings_;
  DerivedDiscussion course_;
  std::map<std::string_view, const Attempt*> by_id_;
  std::set<std::string_view> authorized_;
  /// Attempts that are counted, or that have a finding of their own.
  std::set<std::string_view> accounted_;
};

}  // namespace

std::optional<DerivedDiscussion> derive(std::string_view id, const std::vector<Thread>& threads,
                                        DiscussionFindings& findings) {
  const auto posts = sort_posts(id, threads, findings);
  if (!posts) return std::nullopt;
  const auto attempts = gather_attempts(id, threads, *posts, findings);
  return Walk{*posts, attempts, findings}.finish(id);
}

}  // namespace meshledger::inspect::discussion
