#include "mesh/fleets/joining.hpp"

#include "mcp/executor/tool.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

mesh::Join joining_in(const Call& call, const mesh::History& history, const SecretKey& secret) {
  const auto fleet = call.arguments.get<FleetId>("fleet");
  mesh::Join command{.member = {.agent = AgentId::fresh(),
                                .fleet = fleet,
                                .name = call.arguments.get<std::string>("name"),
                                .role = call.arguments.find<std::string>("role"),
                                .key = secret.public_key(),
                                .signs_mail = true}};
  if (!history.has(mesh::keys::fleet(fleet))) {
    command.member.fleet = FleetId::fresh();
    command.new_fleet = {.fleet = command.member.fleet,
                         .repository = call.services.repository(),
                         .name = fleet.str()};
  }
  return command;
}

/// The environment outranks a session, so joining as another would not change who this one is.
std::optional<Refusal> check_environment(const Call& call, const mesh::Present& present,
                                         bool is_new) {
  const auto& sources = call.services.keyring.sources();
  const auto& address = sources.address;
  if (sources.token && is_new)
    return refuse(
        Refusal::not_allowed,
        "MESHLEDGER_TOKEN, or your bearer token, says who you are, so you cannot join as another");
  const auto& args = call.arguments;
  if (!address || (address->name == args.get<std::string>("name") &&
                   call.services.address_book(present, call.caller)
                           .team(address->fleet)
                           .value_or(FleetId{address->fleet}) == args.get<FleetId>("fleet")))
    return std::nullopt;
  return refuse(Refusal::not_allowed,
                "MESHLEDGER_AGENT makes you {}, so join the fleet {} under the name {}",
                address->text(), address->fleet, address->name);
}

Decision decide_to_join(Call& call, const mesh::CommandContext& context) {
  const auto fresh = SecretKey::generate();
  auto decision = mesh::decide(context, joining_in(call, context.history, fresh));
  if (!decision) return decision;
  const bool is_new = !decision->empty() && std::holds_alternative<AgentJoined>(decision->back());
  if (auto refusal = check_environment(call, context.present, is_new)) return *refusal;

  const auto secret = is_new ? fresh : call.secret.value_or(fresh);
  auto& keyring = call.services.keyring;
  // Before the commit, or a crash could leave a name in use by a secret that nobody has.
  keyring.keep(secret);
  if (is_new) call.staged_paths.push_back(keyring.file_of(secret.public_key()));
  call.secret = secret;
  call.on_commit = [&keyring, secret, session = call.session] { keyring.bind(secret, session); };
  return decision;
}

Result answer_to_joiner(const Call& call, const mesh::Accepted& accepted) {
  const auto& history = accepted.after.history;
  const auto member =
      call.secret ? history.last(mesh::keys::joining(call.secret->public_key())) : std::nullopt;
  if (!call.secret || !member || member->name != call.arguments.get<std::string>("name")) {
    return refuse(
        Refusal::name_taken,
        "this request was made before, and its token cannot be shown again; choose another name");
  }
  auto reply = object_of({{"fleet_id", member->fleet},
                          {"agent_id", member->agent},
                          {"token", call.secret->token()},
                          {"fleet", history.known(mesh::keys::fleet(member->fleet)).name},
                          {"name", member->name},
                          {"public_key", member->key.hex()}});
  if (!call.services.has_session && !call.services.keyring.sources().token)
    set_member(reply, "note",
               "This connection keeps no session, so give this token with each later call.");
  return reply;
}

Tool join_fleet() {
  return {
      .name = "join_fleet",
      .toolsets = {Toolset::core, Toolset::team},
      .description =
          "Join or create this repository's fleet of that name. Later calls act as "
          "you. A name in use needs its token.",
      .input = object({required("fleet", reference(InputSchema::ReferenceKind::team).plain(),
                                "The team's name."),
                       required("name", identifier().plain(), "What peers will call you."),
                       optional("role", words(limits::role_bytes).plain(), "What you work on.")}),
      .handler = Command{.decide = decide_to_join, .answer = answer_to_joiner},
      .is_idempotent = true,
      .outsider = Keyring::Outsider::is_the_operator,
  };
}

Tool leave_fleet() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    const auto agent = call.arguments.get<AgentId>("agent_id");
    if (const auto member = context.history.last(mesh::keys::joining(agent)))
      call.on_commit = [&keyring = call.services.keyring, key = member->key] {
        keyring.forget(key);
      };
    return mesh::decide(context, mesh::Leave{agent});
  };
  const auto answer = [](const Call& call, const mesh::Accepted& /*accepted*/) {
    return object_of({{"ok", true}, {"agent_id", call.arguments.get<AgentId>("agent_id")}});
  };
  return {
      .name = "leave_fleet",
      .toolsets = {Toolset::core, Toolset::team},
      .description = "Leave your fleet. This ends your token and claims, and frees your name.",
      .input = object({own_agent("agent_id", "Who leaves.")}),
      .handler = Command{.decide = decide, .answer = answer},
      .is_idempotent = true,
  };
}

}  // namespace

std::vector<Tool> joining_tools() { return {join_fleet(), leave_fleet()}; }

}  // namespace meshledger::mcp
