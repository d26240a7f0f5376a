#include "mesh/replay/redecide.hpp"

#include "mesh/a2a/rules.hpp"
#include "mesh/approvers/rules.hpp"
#include "mesh/attempts/rules.hpp"
#include "mesh/claims/rules.hpp"
#include "mesh/councils/rules.hpp"
#include "mesh/discussions/rules.hpp"
#include "mesh/fleets/joining.hpp"
#include "mesh/fleets/rules.hpp"
#include "mesh/fleets/templates.hpp"
#include "mesh/imports/rules.hpp"
#include "mesh/letters/rules.hpp"
#include "mesh/messages/rules.hpp"
#include "mesh/redaction/rules.hpp"
#include "mesh/replay/redecide_run.hpp"
#include "mesh/routing/rules.hpp"
#include "mesh/work_receipts/rules.hpp"

namespace meshledger::mesh {
namespace {

OpenCouncil command_behind(const MessageSent& proposal, const CouncilOpened& terms) {
  OpenCouncil command{.council = terms.council,
                      .fleet = terms.fleet,
                      .proposer = terms.proposer,
                      .subject = terms.subject,
                      .payload = proposal.payload,
                      .quorum = terms.quorum,
                      .voters = proposal.recipients,
                      .required_signoffs = terms.required_signoffs,
                      .deadline = terms.deadline,
                      .silence_policy = terms.silence_policy,
                      .repository = terms.repository,
                      .change = terms.change,
                      .require_authenticated = terms.require_authenticated};
  for (const auto& [agent, weight] : terms.voters) {
    if (weight) command.weights[agent] = *weight;
  }
  return command;
}

struct Redecider {
  const RuleContext& context;
  std::span<const Event> events;
  std::map<Repository, Claims>& claims;

  template <class Kind>
  const Kind* at(std::size_t offset) const {
    return offset < events.size() ? std::get_if<Kind>(&events[offset].body) : nullptr;
  }

  std::optional<NewAgent> new_agent_at(std::size_t offset) const {
    const auto* agent = at<AgentSpawned>(offset);
    const auto* attempt = at<AttemptQueued>(offset + 1);
    if (agent == nullptr || attempt == nullptr) return std::nullopt;
    NewAgent new_agent{.agent = *agent, .attempt = *attempt};
    if (const auto* capability = at<CapabilityRegistered>(offset + 2))
      new_agent.capability = *capability;
    return new_agent;
  }

  std::optional<WakeOptions> wake_options_at(std::size_t offset) const {
    const auto* attempt = at<AttemptQueued>(offset);
    if (attempt == nullptr || !attempt->turn) return std::nullopt;
    return WakeOptions{.attempt = *attempt, .hourly_quota = attempt->turn->hourly_quota};
  }

  Decision decide_turn(const MessageSent& event, const Turn& turn) const {
    if (!event.correlation || event.recipients.empty()) return out_of_place();
    if (!turn.policy) {
      return decide(context, Reply{.discussion = *event.correlation,
                                   .message = event.message,
                                   .attempt = turn.attempt,
                                   .agent = event.sender,
                                   .reply_to = turn.reply_to.value_or(MessageId{}),
                                   .type = event.type,
                                   .body = event.payload,
                                   .closes = turn.closes});
    }
    return decide(context,
                  Ask{.discussion = *event.correlation,
                      .message = event.message,
                      .attempt = turn.attempt,
                      .fleet = event.fleet,
                      .asker = event.sender,
                      .peer = event.recipients.front(),
                      .body = event.payload,
                      .max_turns = turn.policy->max_turns,
                      .timeout = std::max(turn.policy->deadline, context.now) - context.now,
                      .turn_timeout = turn.policy->turn_timeout,
                      .escalates = turn.policy->escalates,
                      .wake_options = wake_options_at(1)});
  }

  static Decision out_of_place() {
    return refuse(Refusal::not_allowed, "no command writes such an event in this place");
  }

  Decision operator()(const LedgerCreated& event) const {
    return events.front().position == Position{0} ? emit(event) : out_of_place();
  }

  Decision operator()(const RequestKeyed& event) const {
    if (events.size() > 1) return out_of_place();
    if (context.history.has(keys::request(context.caller.actor, event.tool, event.key))) {
      return refuse(Refusal::key_reused, "its idempotency key was already used");
    }
    return emit(event);
  }

  Decision operator()(const FleetCreated& event) const {
    if (event.name) {
      const auto* founder = at<AgentJoined>(1);
      if (founder == nullptr) return out_of_place();
      return decide(context, Join{.new_fleet = event, .member = *founder});
    }
    SpawnFleet command{.fleet = event, .new_agents = {}};
    for (std::size_t offset = 1; const auto new_agent = new_agent_at(offset);) {
      offset += new_agent->capability ? 3U : 2U;
      command.new_agents.push_back(*new_agent);
    }
    return decide(context, command);
  }

  Decision operator()(const AgentJoined& event) const {
    return decide(context, Join{.member = event});
  }

  Decision operator()(const RoleChanged& event) const {
    auto member = context.history.last(keys::joining(event.agent));
    if (!member) return out_of_place();
    member->role = event.role;
    return decide(context, Join{.member = *member});
  }

  Decision operator()(const AgentLeft& event) const { return decide(context, Leave{event.agent}); }

  Decision operator()(const PathClaimed& event) const {
    ClaimPaths command{.repository = event.repository,
                       .agent = event.agent,
                       .patterns = {},
                       .expires_at = event.expires_at,
                       .reason = event.reason};
    for (std::size_t offset = 0; at<PathClaimed>(offset) != nullptr; ++offset) {
      const auto* claim = at<PathClaimed>(offset);
      command.patterns.insert(claim->pattern);
      if (claim->may_be_folder) command.possible_folders.insert(claim->pattern);
    }
    return decide(context, command, claims[event.repository]);
  }

  Decision operator()(const ClaimEnded& event) const {
    return decide(context, event, claims[event.repository]);
  }

  Decision operator()(const FleetTimeoutSet& event) const {
    return decide(context, SetTimeout{event});
  }

  Decision operator()(const AgentSpawned& /*event*/) const {
    const auto new_agent = new_agent_at(0);
    return new_agent ? decide(context, AttachAgent{*new_agent}) : out_of_place();
  }

  Decision operator()(const AttemptQueued& event) const {
    const auto wake_options = wake_options_at(0);
    if (!event.turn || !wake_options) return out_of_place();
    return decide(context, WakeAgent{.discussion = event.turn->discussion,
                                     .agent = event.agent,
                                     .expected_head = event.turn->head,
                                     .wake_options = *wake_options});
  }

  Decision operator()(const AttemptStarted& event) const {
    return decide(context, StartAttempt{event});
  }

  Decision operator()(const WorkerLaunched& event) const {
    return decide(context, RecordLaunch{event});
  }

  Decision operator()(const SessionReported& event) const {
    return decide(context, RecordSession{event});
  }

  Decision operator()(const StopRequested& event) const {
    return decide(context, RequestStop{event});
  }

  Decision operator()(const AttemptEnded& event) const {
    EndAttempt command{.ending = event};
    if (const auto* retry = at<AttemptQueued>(1)) command.retry = *retry;
    return decide(context, command);
  }

  Decision operator()(const MessageSent& event) const {
    if (event.turn) return decide_turn(event, *event.turn);
    if (const auto* terms = at<CouncilOpened>(1)) {
      return decide(context, command_behind(event, *terms));
    }
    const bool is_direct = event.audience == Audience::direct && !event.recipients.empty();
    return decide(context, Send{.message = event.message,
                                .fleet = event.fleet,
                                .sender = event.sender,
                                .recipient = is_direct ? event.recipients.front() : everyone(),
                                .type = event.type,
                                .payload = event.payload,
                                .correlation = event.correlation});
  }

  Decision operator()(const MessageSeen& event) const {
    return decide(context, See{.message = event.message, .agent = event.agent});
  }

  Decision operator()(const MessageAcknowledged& event) const {
    return decide(context, Acknowledge{.message = event.message, .agent = event.agent});
  }

  Decision operator()(const ReceiptWritten& event) const {
    return decide(context, WriteReceipt{event});
  }

  Decision operator()(const BallotCast& event) const {
    CastVote command{.council = event.council,
                     .voter = event.vote.voter,
                     .approve = event.vote.approve,
                     .note = event.note,
                     .format = events.front().version};
    if (event.seal) command.signature = event.seal->signature;
    return decide(context, command);
  }

  Decision operator()(const CouncilResolved& event) const {
    return decide(context, Resolve{event.council});
  }

  Decision operator()(const ApproverEnrolled& event) const { return decide(context, Enrol{event}); }

  Decision operator()(const ApproverReleased& event) const {
    return decide(context, Release{event.name});
  }

  Decision operator()(const TextRedacted& event) const {
    return decide(context, Redact{.events = {event.event},
                                  .reason = event.reason,
                                  .is_for_value = event.is_for_value});
  }

  Decision operator()(const ImportBegan& event) const {
    return decide(context, BeginImport{event});
  }
  Decision operator()(const AgentLost& event) const {
    return decide(context, LoseAgent{event.agent});
  }

  Decision operator()(const CapabilityRegistered& event) const {
    return decide(context, RegisterCapability{event});
  }

  Decision operator()(const RoutingOutcomeRecorded& event) const {
    return decide(context, RecordRoutingOutcome{event});
  }

  Decision operator()(const TemplateSaved& event) const {
    return decide(context, SaveTemplate{event});
  }

  Decision operator()(const WorkReceiptRecorded& event) const {
    return decide(context, RecordWorkReceipt{event});
  }

  Decision operator()(const A2aMessageReceived& event) const {
    if (at<FleetCreated>(1) == nullptr && at<MessageSent>(1) == nullptr) return out_of_place();
    return decide(context,
                  ReceiveA2aMessage{.message = event,
                                    .delivery = redecide(context, events.subspan(1), claims)});
  }

  Decision operator()(const LetterFiled& event) const { return decide(context, FileLetter{event}); }

  Decision operator()(const LetterRead& event) const {
    return decide(context, ReadLetter{event.filing});
  }

  /// The other kinds are only ever imported, or follow from another event of their command.
  Decision operator()(const auto& /*event*/) const { return out_of_place(); }
};

}  // namespace

Decision redecide(const RuleContext& context, std::span<const Event> events,
                  std::map<Repository, Claims>& claims) {
  if (auto decision = redecide_run(context, events)) return *std::move(decision);
  return std::visit(Redecider{.context = context, .events = events, .claims = claims},
                    events.front().body);
}

}  // namespace meshledger::mesh
