#pragma once

#include <set>
#include <string>
#include <vector>

#include "inspect/meshfleet/discussion/envelope.hpp"
#include "inspect/meshfleet/records.hpp"
#include "inspect/verify/report.hpp"

namespace meshledger::inspect::discussion {

/// A message with a valid envelope. Its fields are looked up once, since a record may have any
/// number of keys, and one post is compared with many.
struct Post : Envelope {
  std::string_view id{};
  Field fleet{};
  Field sender{};
  Field recipient{};
  Field type{};
};

/// An attempt at a turn, as its receipts agree on it.
struct Attempt {
  std::string id;
  std::string head;
  std::int64_t turn = 0;
  std::string agent;
  double deadline = 0;
  WakeState state{};
  /// Of a completed one.
  std::string reply{};
};

/// What is found about one discussion.
class DiscussionFindings {
 public:
  /// A fatal one is an error that makes the discussion invalid.
  enum class Weight : std::uint8_t { warning, error, fatal };

  DiscussionFindings(Findings& caught, Findings& anomalies)
      : caught_{caught}, anomalies_{anomalies} {}

  template <class... Values>
  void add(Weight weight, Check check, std::string_view subject,
           fmt::format_string<Values...> detail, Values&&... values) {
    (weight == Weight::warning ? anomalies_ : caught_)
        .add(check, subject, detail, std::forward<Values>(values)...);
    subjects_.emplace(subject);
    has_fatal_ |= weight == Weight::fatal;
  }

  bool mention(std::string_view subject) const { return subjects_.contains(subject); }
  bool has_fatal() const { return has_fatal_; }

 private:
  Findings& caught_;
  Findings& anomalies_;
  std::set<std::string, std::less<>> subjects_;
  bool has_fatal_ = false;
};

/// The messages that could be turns.
struct Posts {
  Post root;
  Envelope::Policy policy;
  /// All but the root.
  std::vector<Post> kept{};
  /// Those of them that are between the right agents in the right fleet, and could be replies.
  std::vector<Post> eligible{};
};

/// How a discussion went. It points into the threads that it was derived from.
struct DerivedDiscussion {
  Envelope::Policy policy;
  /// The root, and each reply that was accepted.
  std::vector<Post> transcript;
  /// The attempts that spent a turn.
  std::vector<Attempt> counted{};
};

/// Nothing unless exactly one message opens the discussion.
std::optional<DerivedDiscussion> derive(std::string_view id, const std::vector<Thread>& threads,
                                        DiscussionFindings& findings);

/// In the order in which they were stored. They point into `threads`.
std::vector<Field> receipts_in_order(const std::vector<Thread>& threads);

// The first two steps of `derive`.
std::optional<Posts> sort_posts(std::string_view id, const std::vector<Thread>& threads,
                                DiscussionFindings& findings);
std::vector<Attempt> gather_attempts(std::string_view id, const std::vector<Thread>& threads,
                                     const Posts& posts, DiscussionFindings& findings);

}  // namespace meshledger::inspect::discussion
