#include "approvals/gate/change.hpp"
#include "approvals/proofs/evidence_views.hpp"
#include "landing/target_policy.hpp"
#include "mcp/executor/tool.hpp"
#include "mcp/tools/messages/payload.hpp"
#include "mesh/councils/council.hpp"
#include "mesh/councils/rules.hpp"
#include "mesh/councils/seats.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/messages/rules.hpp"
#include "schema/limits.hpp"
#include "workers/testing/target.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

Property council_argument() {
  return required("message_id", message_reference(), "The proposal's id.");
}

/// Adds the council's `status` and `tally` to `result`.
JsonObject with_tally(JsonObject result, const mesh::RuleContext& context, const MessageId& id) {
  const auto council = mesh::Council::load(context.history, id);
  if (!council) return result;
  const auto tally = council->tally(context.now);
  JsonObject weights;
  JsonObject names;
  for (const auto& [voter, weight] : council->terms.voters) {
    if (weight) append_member(weights, voter.str(), *weight);
    if (const auto joined = context.history.last(mesh::keys::joining(voter)))
      append_member(names, voter.str(), joined->name);
  }
  auto shown = object_of({{"status", tally.status},
                          {"quorum", council->terms.quorum},
                          {"approvals", tally.approving.voters},
                          {"declines", tally.declining.voters},
                          {"pending", tally.pending.voters},
                          {"required_signoffs", council->terms.required_signoffs},
                          {"signoffs_met", tally.signoffs_met},
                          {"reachable", tally.reachable},
                          {"approval_weight", tally.approving.weight},
                          {"decline_weight", tally.declining.weight},
                          {"pending_weight", tally.pending.weight},
                          {"total_weight", tally.total_weight()}});
  if (!weights.empty()) set_member(shown, "weights", std::move(weights));
  if (!names.empty()) set_member(shown, "names", std::move(names));
  if (const auto machines = mesh::machines_in(context.history, council->terms); !machines.empty())
    set_member(shown, "machines", machines);
  if (council->terms.require_authenticated) set_member(shown, "require_authenticated", true);
  result = object_of({{"status", tally.status}, {"tally", std::move(shown)}}, std::move(result));
  if (const auto& change = council->terms.change)
    set_member(result, "change", approvals::json_of(*change));
  return result;
}

Outcome<std::optional<Change>> change_in(const Services& services, const Arguments& args) {
  const auto commit = args.find<std::string>("commit");
  const auto base = args.find<std::string>("base");
  if (!commit && base)
    return refuse(Refusal::invalid_argument, "'base' needs a 'commit' to end the range");
  if (!commit) return std::optional<Change>{};
  try {
    const git::Commits commits{services.directory, services.worker_settings.environment};
    return std::optional{approvals::change_of(commits, *commit, base)};
  } catch (const std::exception& fault) {
    return refuse(Refusal::invalid_argument, "'commit'{}: {}", base ? " or 'base'" : "",
                  fault.what());
  }
}

/// The policy whose keys a council on the change pins. A council can be held without one.
std::optional<landing::TargetPolicy> target_policy_of(const Services& services,
                                                      const Change& change) try {
  const auto& environment = services.worker_settings.environment;
  const auto target = workers::find_target(services.directory, environment);
  if (!target) return std::nullopt;
  const git::Commits commits{services.directory, environment};
  const auto tip = target->tip_for(commits, change.commit);
  auto policy = landing::TargetPolicy::at(commits, tip);
  if (!policy) return std::nullopt;
  policy->apply_to(change, commits, tip);
  policy->add_version_at(commits, change.commit);
  return policy;
} catch (const std::invalid_argument&) {
  return std::nullopt;
}

/// Voters read the proposal, so by default it names the change.
std::string usual_payload(const std::string& subject, const std::optional<Change>& change) {
  return change ? fmt::format("{}\n\nThe change is {}.", subject, approvals::describe(*change))
                : subject;
}

mesh::OpenCouncil council_in(const Call& call, const std::optional<Change>& change) {
  const auto& args = call.arguments;
  const auto subject = args.get<std::string>("subject");
  mesh::OpenCouncil command{
      .council = MessageId::fresh(),
      .fleet = args.get<FleetId>("fleet_id"),
      .proposer = args.get<AgentId>("proposer"),
      .subject = Text::salted(subject),
      .payload =
          Text::salted(args.find<std::string>("payload").value_or(usual_payload(subject, change))),
      .quorum = args.get<std::uint32_t>("quorum"),
      .voters = args.find<std::vector<AgentId>>("voters"),
      .required_signoffs = args.list<AgentId>("required_signoffs"),
      .silence_policy = args.find<SilencePolicy>("silence_policy").value_or(SilencePolicy::abstain),
      .repository = change ? call.services.repository() : call.repository(),
      .change = change,
      .require_authenticated = args.find<bool>("require_authenticated").value_or(false)};
  if (const auto deadline = args.find<FractionalTime>("deadline")) {
    command.deadline = ceil<Time::duration>(*deadline);
  }
  if (const auto weights = args.find<decltype(command.weights)>("weights"))
    command.weights = *weights;
  return command;
}

/// A seat under a name that nobody has stays empty, even if someone later joins under that name.
std::optional<std::string> recipient_warning(const mesh::History& history,
                                             const CouncilOpened& terms) {
  if (!mesh::is_named(history, terms.fleet)) return std::nullopt;
  for (const auto& voter : terms.voters) {
    if (auto doubt = mesh::recipient_warning(history, terms.fleet, voter.agent)) return doubt;
  }
  return std::nullopt;
}

/// Such a deadline would have passed in 1970, and silence could ratify the council at once.
std::optional<Refusal> check_deadline(std::optional<Time> deadline, Time now) {
  const auto seconds_now = to_milliseconds(now) / 1000;
  const auto args = to_milliseconds(deadline.value_or(now));
  if (args < seconds_now / 2 || args > seconds_now * 10) return std::nullopt;
  return refuse(Refusal::invalid_argument,
                "'deadline' {} looks like seconds since 1970; give it in milliseconds", args);
}

Tool open_ratification() {
  const auto prepare = [](const Services& services, const Arguments& args) -> Command::Decide {
    const auto change = change_in(services, args);
    const auto policy = change && *change ? target_policy_of(services, **change) : std::nullopt;
    return [change, policy](Call& call, const mesh::RuleContext& context) {
      if (call.arguments.find<std::string>("commit")) {
        if (const auto checkout = call.checkout(context.history); !checkout)
          return Decision{checkout.refusal()};
      }
      if (!change) return Decision{change.refusal()};
      auto council = council_in(call, *change);
      if (policy) policy->pin_keys(council, context.history);
      auto refusal = check_payload(council.payload.content());
      if (!refusal) refusal = check_deadline(council.deadline, context.now);
      return refusal ? *refusal : mesh::decide(context, council);
    };
  };
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    const auto& terms = accepted.first<CouncilOpened>();
    return with_tally(object_of({{"message_id", terms.council},
                                 {"warning", recipient_warning(accepted.after.history, terms)}}),
                      accepted.after, terms.council);
  };
  const auto agents =
      list_of(reference(InputSchema::ReferenceKind::voter), 0, limits::agents_per_fleet);
  return {
      .name = "open_ratification",
      .toolsets = {Toolset::core, Toolset::worker, Toolset::councils},
      .description =
          "Send a proposal to voters. It passes with the quorum and all required signoffs.",
      .input = object({
          own_agent("proposer", "The agent that asks."),
          own_fleet("fleet_id", "The fleet that the council belongs to."),
          required("subject", words(limits::payload_bytes), "What is to be decided."),
          required("quorum", integer(1, limits::total_weight), "The weight that must approve."),
          optional("payload", text(limits::payload_bytes), "The proposal in full."),
          optional("voters", agents, "Agents and people. By default, the rest of the fleet."),
          optional("required_signoffs", agents, "Voters who must each approve."),
          optional("deadline", number(), "In epoch ms."),
          optional("silence_policy", one_of<SilencePolicy>(),
                   "How silence counts at the deadline. By default abstain."),
          optional("weights", by_agent(integer(1, limits::voter_weight), limits::agents_per_fleet),
                   "Weight by voter. By default 1."),
          optional("require_authenticated", boolean(), "Take only signed ballots."),
          optional("commit", identifier(), "The git revision to approve."),
          optional("base", identifier(), "The branch to merge commit into."),
      }),
      .handler = Command{.prepare = prepare, .answer = answer},
  };
}

Tool cast_vote() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    mesh::CastVote command{.council = call.arguments.get<MessageId>("message_id"),
                           .voter = call.arguments.get<AgentId>("agent_id"),
                           .approve = call.arguments.get<bool>("approve"),
                           .note = call.arguments.find<Text>("note")};
    if (call.secret) command.signature = mesh::sign(context.history, command, *call.secret);
    return mesh::decide(context, command);
  };
  const auto answer = [](const Call& call, const mesh::Accepted& accepted) {
    return with_tally(object_of({{"ok", true}}), accepted.after,
                      call.arguments.get<MessageId>("message_id"));
  };
  const auto refusal_as_result = [](const Call& call, const mesh::RuleContext& context,
                                    const Refusal& refusal) -> std::optional<JsonObject> {
    if (refusal.code != Refusal::voting_closed) return std::nullopt;
    return with_tally(object_of({{"ok", false}, {"reason", refusal.message}}), context,
                      call.arguments.get<MessageId>("message_id"));
  };
  return {
      .name = "cast_vote",
      .toolsets = {Toolset::core, Toolset::worker, Toolset::councils, Toolset::review},
      .description =
          "Approve or decline a proposal, or change your vote. ok is false once voting is over.",
      .input = object({own_agent("agent_id", "The voter."), council_argument(),
                       required("approve", boolean(), "False declines."),
                       optional("note", text(limits::payload_bytes), "Your reason.")}),
      .handler =
          Command{.decide = decide, .answer = answer, .refusal_as_result = refusal_as_result},
      .is_idempotent = true,
  };
}

Tool tally_ratification() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    return mesh::decide(context, mesh::Resolve{call.arguments.get<MessageId>("message_id")});
  };
  const auto answer = [](const Call& call, const mesh::Accepted& accepted) {
    return with_tally({}, accepted.after, call.arguments.get<MessageId>("message_id"));
  };
  return {
      .name = "tally_ratification",
      .toolsets = {Toolset::core, Toolset::worker, Toolset::councils},
      .description = "Return a council's status and tally.",
      .input = object({council_argument()}),
      .handler = Command{.decide = decide, .answer = answer},
      .is_idempotent = true,
  };
}

Tool sweep_ratifications() {
  const auto decide = [](Call& /*call*/, const mesh::CommandContext& context) {
    return mesh::decide(context, mesh::Sweep{});
  };
  const auto answer = [](const Call& call, const mesh::Accepted& accepted) {
    const auto& history = accepted.after.history;
    const auto is_shown = [&](const auto& event) {
      return call.scope.covers(history, mesh::IdKind::message, event.council.str());
    };
    JsonObject resolved;
    for (const auto* event : accepted.all<CouncilResolved>()) {
      if (is_shown(*event)) append_member(resolved, event->council.str(), to_json(event->status));
    }
    const auto still_open = static_cast<std::size_t>(
        std::ranges::count_if(accepted.after.present.all(mesh::keys::open_councils()), is_shown));
    return object_of({{"checked", still_open + resolved.size()}, {"resolved", resolved}});
  };
  return {
      .name = "sweep_ratifications",
      .toolsets = {Toolset::councils},
      .description =
          "Record the outcome of every open council whose deadline has passed. Returns how many "
          "were checked, and the status of each that was resolved.",
      .handler = Command{.decide = decide, .answer = answer},
      .is_idempotent = true,
  };
}

}  // namespace

std::vector<Tool> council_tools() {
  return {open_ratification(), cast_vote(), tally_ratification(), sweep_ratifications()};
}

}  // namespace meshledger::mcp
