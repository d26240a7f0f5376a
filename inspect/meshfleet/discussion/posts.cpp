#include <ranges>

#include "inspect/meshfleet/discussion/derivation.hpp"
#include "projections/project/envelope.hpp"
#include "schema/limits.hpp"

namespace meshledger::inspect::discussion {
namespace {

using enum DiscussionFindings::Weight;

std::optional<Post> valid_post_of(std::string_view discussion, const Thread& thread,
                                  DiscussionFindings& findings) {
  const auto message = thread.message();
  const auto id = own_name(message["id"], thread.key);
  const auto bytes = message["payload"].text().size();
  const auto envelope = Envelope::in(message);
  if (!envelope) {
    findings.add(warning, "discussion.invalid_envelope", id, "its payload is not a turn's JSON");
  } else if (bytes > limits::payload_bytes) {
    findings.add(warning, "discussion.payload_too_large", id,
                 "it has {} bytes, and the limit is {}", bytes, limits::payload_bytes);
  } else if (envelope->version != projections::envelope_version) {
    findings.add(warning, "discussion.invalid_version", id, "its version should be {}, but is {}",
                 projections::envelope_version, envelope->version);
  } else if (message["to_agent_id"] == "*" || message["recipients"].is_present()) {
    findings.add(error, "discussion.broadcast_forbidden", id,
                 "it should go to one agent, and is a broadcast");
  } else if (envelope->discussion != discussion) {
    findings.add(warning, "discussion.correlation_mismatch", id,
                 "it is filed under {}, but names {}", discussion, envelope->discussion);
  } else if (envelope->policy && envelope->turn != 1) {
    findings.add(fatal, "discussion.child_policy_forbidden", id,
                 "only turn 1 has a policy, and this is turn {}", envelope->turn);
  } else {
    return Post{
        *envelope,      id, message["fleet_id"], message["from_agent_id"], message["to_agent_id"],
        message["type"]};
  }
  return std::nullopt;
}

bool goes(const Post& post, std::string_view from, std::string_view to) {
  return post.sender == from && post.recipient == to;
}

/// The terms that a root-shaped post sets, if it can open the discussion.
std::optional<Envelope::Policy> terms_of(const Post& post, DiscussionFindings& findings) {
  if (post.type != "question" || post.kind != "question") {
    findings.add(warning, "discussion.root_not_question", post.id,
                 "its type is {}, and its kind {}", post.type, post.kind);
  } else if (!post.policy) {
    findings.add(warning, "discussion.root_missing_policy", post.id, "turn 1 should have a policy");
  } else if (const auto& [asker, peer] = post.policy->participants; !goes(post, asker, peer)) {
    findings.add(warning, "discussion.root_participant_mismatch", post.id,
                 "it should go from {} to {}, but goes from {} to {}", asker, peer, post.sender,
                 post.recipient);
  } else {
    return post.policy;
  }
  return std::nullopt;
}

bool is_eligible(const Post& post, const Posts& posts, DiscussionFindings& findings) {
  const auto& [asker, peer] = posts.policy.participants;
  const bool is_in_fleet = post.fleet.is_same_as(posts.root.fleet);
  const bool is_between_them = goes(post, asker, peer) || goes(post, peer, asker);
  const bool has_one_type = post.type == post.kind;
  if (!is_in_fleet) {
    findings.add(fatal, "discussion.wrong_fleet", post.id, "it should be in {}, but is in {}",
                 posts.root.fleet, post.fleet);
  }
  if (!is_between_them) {
    findings.add(fatal, "discussion.participant_violation", post.id,
                 "it should be between {} and {}, but goes from {} to {}", asker, peer, post.sender,
                 post.recipient);
  }
  if (!has_one_type && !post.is_root_shaped()) {
    findings.add(fatal, "discussion.kind_type_mismatch", post.id,
                 "its type is {}, but its kind is {}", post.type, post.kind);
  }
  return is_in_fleet && is_between_them && has_one_type && !post.is_root_shaped();
}

}  // namespace

std::optional<Posts> sort_posts(std::string_view id, const std::vector<Thread>& threads,
                                DiscussionFindings& findings) {
  std::vector<Posts> openings;
  std::vector<Post> kept;
  for (const auto& thread : threads) {
    const auto post = valid_post_of(id, thread, findings);
    if (!post) continue;
    if (const auto policy = post->is_root_shaped() ? terms_of(*post, findings) : std::nullopt) {
      openings.push_back({.root = *post, .policy = *policy});
    } else {
      kept.push_back(*post);
    }
  }
  if (openings.empty())
    findings.add(fatal, "discussion.no_valid_root", id, "none of its messages can open it");
  for (const auto& later : openings | std::views::drop(1)) {
    findings.add(fatal, "discussion.duplicate_root", later.root.id,
                 "{} opened the discussion already", openings.front().root.id);
  }
  if (openings.size() != 1) return std::nullopt;

  auto posts = std::move(openings.front());
  if (posts.root.closes)
    findings.add(warning, "discussion.root_close_forbidden", posts.root.id,
                 "turn 1 should have close false");
  for (const auto& post : kept) {
    if (is_eligible(post, posts, findings)) posts.eligible.push_back(post);
  }
  posts.kept = std::move(kept);
  return posts;
}

}  // namespace meshledger::inspect::discussion
