#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "platform/crypto/signer.hpp"
#include "platform/formats/time.hpp"
#include "schema/ids.hpp"
#include "schema/position.hpp"
#include "schema/states.hpp"
#include "schema/text.hpp"

// The events of messages, discussions, councils and claims as values. events.fbs documents their
// fields.
namespace meshledger {

struct DiscussionPolicy {
  std::uint32_t max_turns = 0;
  Time deadline;
  Duration turn_timeout{};
  bool escalates = false;
  bool operator==(const DiscussionPolicy&) const = default;
};

struct Turn {
  std::uint32_t number = 0;
  AttemptId attempt;
  std::optional<MessageId> reply_to{};
  bool closes = false;
  std::optional<DiscussionPolicy> policy{};
  bool operator==(const Turn&) const = default;
};

struct MessageSent {
  MessageId message;
  FleetId fleet;
  AgentId sender;
  Audience audience{};
  std::vector<AgentId> recipients;
  MessageType type{};
  Text payload;
  std::optional<CorrelationId> correlation{};
  std::optional<Turn> turn{};
  bool operator==(const MessageSent&) const = default;
};

struct DiscussionEscalated {
  DiscussionId discussion;
  MessageId head;
  bool operator==(const DiscussionEscalated&) const = default;
};

struct MessageSeen {
  MessageId message;
  AgentId agent;
  bool operator==(const MessageSeen&) const = default;
};

struct MessageAcknowledged {
  MessageId message;
  AgentId agent;
  std::optional<Text> note{};
  bool operator==(const MessageAcknowledged&) const = default;
};

struct ReceiptWritten {
  MessageId message;
  AgentId agent;
  std::string action;
  std::optional<Text> note{};
  bool operator==(const ReceiptWritten&) const = default;
};

struct Voter {
  AgentId agent;
  std::optional<std::uint32_t> weight{};
  bool operator==(const Voter&) const = default;
};

struct Change {
  std::string commit;
  std::string tree;
  Digest patch;
  std::optional<std::string> base;
  std::string origin;
  std::uint32_t commits = 1;
  Digest last_patch;
  std::optional<std::string> pushed_to{};
  bool operator==(const Change&) const = default;
};

struct ApproverEnrolled {
  AgentId name;
  Signer key;
  bool is_machine = false;
  bool operator==(const ApproverEnrolled&) const = default;
};

struct CouncilOpened {
  MessageId council;
  FleetId fleet;
  AgentId proposer;
  Text subject;
  Digest payload_digest;
  std::uint32_t quorum = 0;
  std::vector<Voter> voters;
  std::vector<AgentId> required_signoffs{};
  std::optional<Time> deadline{};
  SilencePolicy silence_policy{};
  std::optional<Repository> repository{};
  std::optional<Change> change{};
  bool require_authenticated = false;
  bool is_review = false;
  std::optional<std::vector<ApproverEnrolled>> pinned{};
  bool operator==(const CouncilOpened&) const = default;
};

struct Vote {
  AgentId voter;
  bool approve = false;
  std::uint32_t sequence = 0;
  bool operator==(const Vote&) const = default;
};

struct Seal {
  Signer key;
  AnySignature signature;
  bool operator==(const Seal&) const = default;
};

struct MailSigned {
  AgentId agent;
  Position first;
  std::optional<Position> previous{};
  Seal seal{};
  std::optional<Seal> delegation{};
  bool operator==(const MailSigned&) const = default;
};

struct BallotCast {
  MessageId council;
  Vote vote;
  std::optional<Text> note{};
  std::optional<Seal> seal{};
  std::optional<std::string> action{};
  bool operator==(const BallotCast&) const = default;
};

struct CouncilResolved {
  MessageId council;
  CouncilStatus status{};
  std::vector<Vote> counted;
  bool operator==(const CouncilResolved&) const = default;
};

struct ApproverReleased {
  AgentId name;
  bool operator==(const ApproverReleased&) const = default;
};

struct PathClaimed {
  Repository repository;
  std::string pattern;
  AgentId agent;
  Time expires_at;
  std::optional<Text> reason{};
  bool may_be_folder = false;
  bool operator==(const PathClaimed&) const = default;
};

struct ClaimEnded {
  Repository repository;
  std::string pattern;
  AgentId agent;
  bool has_lapsed = false;
  bool operator==(const ClaimEnded&) const = default;
};

}  // namespace meshledger
