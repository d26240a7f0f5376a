#pragma once

#include <string_view>

#include "eventlog/index.hpp"

namespace meshledger::mesh {

/// An index key that lists events of one kind.
template <class Kind>
struct Key : eventlog::IndexKey {
  using IndexKey::IndexKey;
};

/// Everything that a rule can look up. Changing a key means raising the version of `indexer`.
namespace keys {

Key<RequestKeyed> request(const Actor& actor, std::string_view tool, std::string_view key);

Key<FleetCreated> fleet(const FleetId& fleet);
Key<FleetStatusChanged> fleet_status(const FleetId& fleet);
Key<AgentSpawned> members(const FleetId& fleet);
Key<AgentSpawned> agent(const AgentId& agent);

Key<AttemptStarted> attempt(const AttemptId& attempt);
Key<AttemptStarted> attempts(const AgentId& agent);
Key<AttemptStarted> holder(const PublicKey& key);
Key<WorkerLaunched> launch(const AttemptId& attempt);
Key<AttemptEnded> ending(const AttemptId& attempt);

Key<MessageSent> message(const MessageId& message);
Key<MessageSeen> sighting(const MessageId& message, const AgentId& agent);
Key<MessageAcknowledged> acknowledgement(const MessageId& message, const AgentId& agent);
Key<ReceiptWritten> receipt(const MessageId& message, const AgentId& agent,
                            std::string_view action);

Key<CouncilOpened> council(const MessageId& council);
Key<BallotCast> ballots(const MessageId& council, const AgentId& voter);
Key<CouncilResolved> resolution(const MessageId& council);

// These two shrink, so they tell of the present even in a History of the past.
Key<AttemptStarted> live_attempts();
Key<CouncilOpened> open_councils();

}  // namespace keys

/// Files each event under its keys. Every Log of a ledger is opened with this.
eventlog::Indexer indexer();

}  // namespace meshledger::mesh
