#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "schema/allowance.hpp"
#include "schema/bridge_events.hpp"
#include "schema/ids.hpp"
#include "schema/position.hpp"
#include "schema/run_events.hpp"
#include "schema/signing.hpp"
#include "schema/states.hpp"
#include "schema/text.hpp"
#include "schema/time.hpp"

// The events as values. events.fbs documents their fields, and each struct here repeats its
// table's fields in order: that is all the codec needs to store it.
namespace meshledger {

/// Raised whenever an older release could not read what this one writes, as with a new kind.
inline constexpr std::uint32_t format_version = 1;

struct LedgerCreated {
  LedgerId ledger;
  bool operator==(const LedgerCreated&) const = default;
};

struct RequestKeyed {
  std::string tool;
  std::string key;
  Text fingerprint;
  bool operator==(const RequestKeyed&) const = default;
};

struct FleetCreated {
  FleetId fleet;
  std::optional<Repository> repository{};
  std::optional<std::string> name{};
  bool operator==(const FleetCreated&) const = default;
};

struct FleetStatusChanged {
  FleetId fleet;
  FleetStatus status{};
  std::optional<StoppedReason> stopped_reason{};
  bool operator==(const FleetStatusChanged&) const = default;
};

struct FleetTimeoutSet {
  FleetId fleet;
  Duration timeout{};
  bool operator==(const FleetTimeoutSet&) const = default;
};

struct AgentSpawned {
  AgentId agent;
  FleetId fleet;
  std::string role;
  Text prompt;
  std::optional<std::string> agent_file{};
  std::optional<std::string> model{};
  std::optional<std::string> workspace_binding{};
  bool expects_artifact = false;
  std::optional<FileAccess> access{};
  Isolation isolation{};
  std::optional<AgentId> parent{};
  std::uint32_t depth_limit = 1;
  bool operator==(const AgentSpawned&) const = default;
};

struct TurnSlot {
  DiscussionId discussion;
  std::uint32_t number = 0;
  MessageId head;
  Time deadline;
  std::uint32_t hourly_quota = 0;
  bool operator==(const TurnSlot&) const = default;
};

struct AttemptQueued {
  AttemptId attempt;
  AgentId agent;
  std::string runtime;
  std::string host;
  std::string directory;
  Allowance allowance;
  std::uint32_t number = 1;
  Duration backoff{};
  std::optional<AgentId> requester{};
  std::optional<TurnSlot> turn{};
  bool operator==(const AttemptQueued&) const = default;
};

struct AttemptStarted {
  AttemptId attempt;
  AgentId agent;
  PublicKey key;
  bool operator==(const AttemptStarted&) const = default;
};

struct WorkerLaunched {
  AttemptId attempt;
  AgentId agent;
  std::int32_t pid = 0;
  bool operator==(const WorkerLaunched&) const = default;
};

struct SessionReported {
  AttemptId attempt;
  AgentId agent;
  std::string session;
  bool operator==(const SessionReported&) const = default;
};

struct StopRequested {
  AttemptId attempt;
  AgentId agent;
  bool operator==(const StopRequested&) const = default;
};

struct OutputFile {
  std::uint64_t bytes = 0;
  Digest digest;
  bool is_answer_cut = false;
  bool operator==(const OutputFile&) const = default;
};

struct Artifact {
  std::string path;
  std::optional<Digest> digest{};
  bool operator==(const Artifact&) const = default;
};

struct Diagnostic {
  std::string code;
  Text message;
  bool operator==(const Diagnostic&) const = default;
};

struct Usage {
  std::uint64_t input_tokens = 0;
  std::uint64_t output_tokens = 0;
  std::optional<std::uint64_t> cost{};
  bool operator==(const Usage&) const = default;
};

struct WorktreeState {
  std::string path;
  std::string branch;
  std::string base;
  std::string commit;
  bool has_uncommitted_changes = false;
  std::vector<std::string> changed_files{};
  std::uint64_t changed_count = 0;
  bool operator==(const WorktreeState&) const = default;
};

struct AttemptEnded {
  AttemptId attempt;
  AgentId agent;
  AgentStatus status{};
  std::optional<ResultContract> result_contract{};
  std::optional<StoppedReason> stopped_reason{};
  std::optional<Text> output{};
  std::optional<Text> error{};
  std::optional<Text> summary{};
  std::vector<Artifact> artifacts{};
  std::vector<Diagnostic> diagnostics{};
  std::optional<OutputFile> output_file{};
  std::optional<Time> last_output_at{};
  std::optional<std::string> observed_model{};
  std::optional<std::string> observed_agent{};
  std::optional<Usage> usage{};
  std::optional<WorktreeState> worktree{};
  bool operator==(const AttemptEnded&) const = default;
};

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
  bool operator==(const Change&) const = default;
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
  bool operator==(const CouncilOpened&) const = default;
};

struct Vote {
  AgentId voter;
  bool approve = false;
  std::uint32_t sequence = 0;
  bool operator==(const Vote&) const = default;
};

struct Seal {
  PublicKey key;
  Signature signature;
  bool operator==(const Seal&) const = default;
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

struct CapabilityRegistered {
  AgentId agent;
  FleetId fleet;
  std::string role;
  std::vector<std::string> skills;
  std::optional<std::string> model{};
  std::optional<double> context_window{};
  bool operator==(const CapabilityRegistered&) const = default;
};

struct TemplateAgent {
  std::string role;
  Text prompt;
  std::optional<std::string> agent_file{};
  std::optional<std::string> runtime{};
  std::optional<std::string> model{};
  std::optional<FileAccess> access{};
  std::optional<std::string> cwd{};
  std::optional<Isolation> isolation{};
  std::optional<std::string> workspace_binding{};
  std::optional<bool> expects_artifact{};
  bool operator==(const TemplateAgent&) const = default;
};

struct TemplateSaved {
  TemplateId id;
  std::string name;
  std::uint32_t version = 1;
  Text description;
  std::vector<TemplateAgent> agents;

  static std::string key_of(std::string_view name, std::uint32_t version) {
    return fmt::format("{}@v{}", name, version);
  }
  std::string key() const { return key_of(name, version); }
  bool operator==(const TemplateSaved&) const = default;
};

struct TextRedacted {
  Position event;
  Text reason;
  bool operator==(const TextRedacted&) const = default;
};

struct ImportBegan {
  std::string source;
  std::uint64_t events = 0;
  bool operator==(const ImportBegan&) const = default;
};

struct ImportedDiagnostic {
  std::string severity;
  std::optional<std::string> code{};
  Text message;
  bool operator==(const ImportedDiagnostic&) const = default;
};

struct OutcomeImported {
  AgentId agent;
  AgentStatus status{};
  std::optional<Time> started_at{};
  std::optional<Time> completed_at{};
  std::optional<std::int32_t> pid{};
  std::optional<ResultContract> result_contract{};
  std::optional<StoppedReason> stopped_reason{};
  std::optional<Text> output{};
  std::optional<Text> error{};
  std::vector<ImportedDiagnostic> diagnostics{};
  std::optional<std::string> observed_model{};
  std::optional<std::string> observed_agent{};
  std::optional<std::uint32_t> retry_count{};
  std::optional<std::uint32_t> spawn_attempt{};
  std::vector<std::string> runtimes{};
  std::vector<std::string> artifacts{};
  bool operator==(const OutcomeImported&) const = default;
};

struct InboxImported {
  AgentId agent;
  std::vector<MessageId> added{};
  std::vector<MessageId> removed{};
  bool operator==(const InboxImported&) const = default;
};

struct RemainderImported {
  std::string collection;
  std::string key;
  Text fields;
  bool is_whole = false;
  bool operator==(const RemainderImported&) const = default;
};

struct AgentLost {
  AgentId agent;
  bool operator==(const AgentLost&) const = default;
};

struct ApproverEnrolled {
  AgentId name;
  PublicKey key;
  bool operator==(const ApproverEnrolled&) const = default;
};

struct ApproverReleased {
  AgentId name;
  bool operator==(const ApproverReleased&) const = default;
};

struct AgentJoined {
  AgentId agent;
  FleetId fleet;
  std::string name;
  std::optional<std::string> role{};
  PublicKey key;
  bool operator==(const AgentJoined&) const = default;
};

struct RoleChanged {
  AgentId agent;
  std::string role;
  bool operator==(const RoleChanged&) const = default;
};

struct AgentLeft {
  AgentId agent;
  bool operator==(const AgentLeft&) const = default;
};

struct PathClaimed {
  Repository repository;
  std::string pattern;
  AgentId agent;
  Time expires_at;
  std::optional<Text> reason{};
  bool operator==(const PathClaimed&) const = default;
};

struct ClaimEnded {
  Repository repository;
  std::string pattern;
  AgentId agent;
  bool has_lapsed = false;
  bool operator==(const ClaimEnded&) const = default;
};

struct RoutingOutcomeRecorded {
  AgentId agent;
  std::string capability_key;
  bool success = false;
  bool operator==(const RoutingOutcomeRecorded&) const = default;
};

struct WorkEvidence {
  EvidenceKind kind{};
  std::string handle;
  std::optional<Digest> digest{};
  bool operator==(const WorkEvidence&) const = default;
};

struct WorkReceiptRecorded {
  std::string task;
  std::int64_t run = 1;
  std::string assignee;
  WorkOutcome outcome{};
  ResultContract result_contract{};
  QualityGate quality_gate{};
  std::int64_t completed_at = 1;
  std::vector<WorkEvidence> evidence{};
  Digest payload_digest{};
  bool operator==(const WorkReceiptRecorded&) const = default;
};

using Body =
    std::variant<LedgerCreated, RequestKeyed, FleetCreated, FleetStatusChanged, FleetTimeoutSet,
                 AgentSpawned, AttemptQueued, AttemptStarted, WorkerLaunched, SessionReported,
                 StopRequested, AttemptEnded, MessageSent, DiscussionEscalated, MessageSeen,
                 MessageAcknowledged, ReceiptWritten, CouncilOpened, BallotCast, CouncilResolved,
                 CapabilityRegistered, TemplateSaved, TextRedacted, ImportBegan, OutcomeImported,
                 InboxImported, RemainderImported, AgentLost, ApproverEnrolled, ApproverReleased,
                 AgentJoined, RoleChanged, AgentLeft, PathClaimed, ClaimEnded,
                 RoutingOutcomeRecorded, WorkReceiptRecorded, RunOpened, RunMoved, RunPatched,
                 GraphOpened, GraphStopped, GraphEnded, TaskAdded, TaskMoved, TaskReported,
                 DelegationMoved, A2aMessageReceived, LetterFiled, LetterRead>;

/// Who caused an event. The operator may act in any agent's name, which the body then holds.
struct Actor {
  AgentId id;
  ActorKind kind{};
  Assurance assurance{};

  static Actor system() { return {.id = AgentId{"system"}, .kind = ActorKind::system}; }
  static Actor the_operator() { return {.id = AgentId{"operator"}, .kind = ActorKind::operator_}; }
  static Actor person(const AgentId& name) {
    return {.id = name, .kind = ActorKind::person, .assurance = Assurance::authenticated};
  }
  static Actor joined(const AgentId& agent) {
    return {.id = agent, .kind = ActorKind::joined, .assurance = Assurance::authenticated};
  }
  static Actor meshfleet() {
    return {
        .id = AgentId{"meshfleet"}, .kind = ActorKind::system, .assurance = Assurance::imported};
  }

  bool is_imported() const { return assurance == Assurance::imported; }
  bool is_authenticated() const { return assurance == Assurance::authenticated; }
  bool operator==(const Actor&) const = default;
};

struct Event {
  Position position;
  Time time;
  std::uint32_t version = format_version;
  bool ends_command = true;
  Actor actor;
  std::optional<Time> original_time{};
  Body body;

  /// When it happened, which for imported history is before it was appended.
  Time happened_at() const { return original_time.value_or(time); }
  bool operator==(const Event&) const = default;
};

}  // namespace meshledger
