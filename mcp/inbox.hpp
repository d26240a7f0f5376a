#pragma once

#include <cstddef>
#include <vector>

#include "mcp/page.hpp"

namespace meshledger::mcp {

/// A message with no more of its payload, from `offset` on, than keeps its weight within `bytes`.
/// If that is not all of it, the JSON says so.
JsonObject excerpt_of(const projections::MessageRow& message, std::size_t bytes,
                      std::size_t offset = 0);

/// Hands mail to one caller. A message that its authenticated recipient is handed whole is
/// recorded as seen, after the reply. It may outlive the Call that it was made for.
class Courier {
 public:
  Courier(const Services& services, mesh::Caller caller, AfterReply after_reply)
      : services_{services}, caller_{std::move(caller)}, after_reply_{std::move(after_reply)} {}
  explicit Courier(const Call& call) : Courier{call.services, call.caller, call.after_reply} {}

  /// Fills `page` from an inbox. A message that is too long for any such page is cut.
  Page deliver(projections::InboxQuestion question, Page page) const;

  /// For a reply that holds these messages, whoever they were sent to.
  void hand_over(const JsonArray& messages) const;

 private:
  const Services& services_;
  mesh::Caller caller_;
  AfterReply after_reply_;
};

}  // namespace meshledger::mcp
