#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "mcp/tools/page.hpp"

namespace meshledger::mcp {

/// A message as a reply shows it.
struct ReplyMessage {
  const projections::MessageRow& message;
  JsonObject json;
  bool is_whole = true;

  /// If it weighs more than `bytes`, an excerpt of its payload from `offset` on, which says so.
  static ReplyMessage within(std::size_t bytes, const projections::MessageRow& message,
                             std::size_t offset = 0);
};

/// Which of an agent's unacknowledged messages are wanted.
struct InboxQuery {
  AgentId agent;
  /// Those that arrived after it.
  Time since = Time::min();
  bool is_for_unseen = false;
  Position after{};
  /// Only those that may answer this.
  std::optional<mesh::Fact<MessageSent>> asked{};
  /// Whether the tables are compared with the index, for which they must first catch up.
  bool is_witnessed = true;

  /// Whether it wants a message of the agent's inbox.
  bool admits(const mesh::History& history, const mesh::Fact<MessageSent>& message) const;
};

/// Hands mail to one caller, from the log. A message that its authenticated recipient is handed
/// whole is recorded as seen, after the reply, under one signature for all. It may outlive the Call
/// that it was made for.
class InboxReader {
 public:
  /// Without a `key` to sign them, no sightings are recorded.
  InboxReader(const Services& services, mesh::Caller caller, std::optional<mesh::MailKey> key,
              AfterReply after_reply)
      : services_{services},
        caller_{std::move(caller)},
        key_{std::move(key)},
        after_reply_{std::move(after_reply)} {}
  explicit InboxReader(const Call& call)
      : InboxReader{call.services, call.caller, mesh::MailKey::of(call.caller, call.secret),
                    call.after_reply} {}

  /// Fills `page` from an inbox. A message that is too long for any such page is cut.
  Page deliver(const InboxQuery& question, Page page) const;

  /// Adds a message to `page`, whoever it was sent to. False if the page is full.
  bool hand_over(ReplyMessage letter, Page& page) const;

  /// For one that an authenticated caller was handed in another way.
  void mark_seen(const MessageId& message) const;

 private:
  const Services& services_;
  mesh::Caller caller_;
  std::optional<mesh::MailKey> key_;
  AfterReply after_reply_;
  /// Those that are yet to be recorded, in one commit.
  std::shared_ptr<std::vector<MessageId>> seen_ = std::make_shared<std::vector<MessageId>>();
};

}  // namespace meshledger::mcp
