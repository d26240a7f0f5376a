#include "cli/hosts/hook/host_session.hpp"

#include "cli/command_refused.hpp"
#include "mesh/fleets/joining.hpp"
#include "mesh/sessions/rules.hpp"

namespace meshledger::cli::hooks {
namespace {

using workers::SessionFolder;

constexpr std::string_view team_name = "team";

/// As in claude-3f2a. The same session gets the same name in any ledger where that is free.
std::string free_name(const mesh::History& history, const FleetId& team, std::string_view host,
                      const SessionId& session) {
  const auto digits = sha256({session.str()}).hex();
  for (std::size_t length = 4;; ++length) {
    auto name = fmt::format("{}-{}", host, digits.substr(0, length));
    if (length == digits.size() || !mesh::holder_of(history, team, name)) return name;
  }
}

mesh::Caller join_team(eventlog::Batch& batch, const std::optional<Repository>& repository,
                       std::string_view host, const SessionId& session, const PublicKey& key) {
  const mesh::History history{batch};
  const auto team = mesh::fleet_named(history, repository, team_name);
  const auto fleet = team ? team->fleet : FleetId::fresh();
  mesh::Join command{.member = {.agent = AgentId::fresh(),
                                .fleet = fleet,
                                .name = free_name(history, fleet, host, session),
                                .key = key,
                                .signs_mail = true,
                                .is_for_session = true}};
  if (!team)
    command.new_fleet = {.fleet = fleet, .repository = repository, .name = std::string{team_name}};
  value_or_throw(mesh::execute(batch, {.actor = Actor::the_operator()}, mesh::rule_for(command)));
  return value_or_throw(mesh::identify(mesh::History{batch}, Signer{key}));
}

}  // namespace

HostSession::HostSession(Workspace& workspace, const Settings& settings, std::string host,
                         const HookInput& input)
    : workspace_{workspace},
      input_{input},
      host_{std::move(host)},
      ledger_{settings.ledger()},
      folder_{ledger_, input.session},
      process_{workers::HostProcess::of_this_process(ledger_)} {}

std::optional<mcp::Credentials> HostSession::holder_of(
    const std::optional<SecretKey>& secret) const {
  if (!secret) return std::nullopt;
  auto holder =
      workspace_.keyring().identify(mesh::History{workspace_.log().read()}, secret->token());
  return holder ? std::optional{std::move(*holder)} : std::nullopt;
}

std::optional<mcp::Credentials> HostSession::agent() const {
  const auto& keyring = workspace_.keyring();
  if (!keyring.sources().token && !keyring.sources().address) return holder_of(folder_.secret());
  auto named = keyring.identify(mesh::History{workspace_.log().read()});
  if (!named && named.refusal().code == Refusal::not_joined) return std::nullopt;
  return value_or_throw(std::move(named));
}

bool HostSession::is_open_as(const mcp::Credentials& agent) const {
  const auto start = mesh::open_session(mesh::History{workspace_.log().read()}, input_.session);
  return start && start->agent == agent.caller.actor.id &&
         content_if_any(folder_.host()) == process_.id();
}

mcp::Credentials HostSession::open() {
  auto known = agent();
  const auto self = known && is_open_as(*known) ? *std::move(known) : start();
  process_.note_active(input_.session);
  // OpenCode names a subagent's own session to the server and to the shell.
  if (input_.subagent && host_ == "opencode")
    SessionFolder{ledger_, SessionId{*input_.subagent}}.link_to(folder_);
  return self;
}

/// Codex serves all terminals from one process, and does not say which session was cleared. If that
/// could be those of several agents, a new agent is safer than two terminals that share one.
std::optional<SessionId> HostSession::replaced_session() const {
  auto sessions = process_.sessions();
  std::erase(sessions, input_.session);
  if (input_.moment != Moment::session_start || input_.cause != "clear" || sessions.empty())
    return std::nullopt;
  const auto token_of = [this](const SessionId& session) {
    const auto secret = SessionFolder{ledger_, session}.secret();
    return secret ? secret->token() : "";
  };
  const auto& last = sessions.back();
  const bool is_certain =
      exists(SessionFolder{ledger_, last}.cleared()) ||
      std::ranges::count(sessions, token_of(last), token_of) == std::ssize(sessions);
  return is_certain ? std::optional{last} : std::nullopt;
}

mcp::Credentials HostSession::start() {
  const auto lock = folder_.lock();
  workspace_.join_as_named();
  const auto replaced = replaced_session();
  auto known = agent();
  if (!known && workspace_.keyring().sources().address)
    throw CommandRefused{"the session is not recorded, because it could not join its fleet"};
  if (!known && replaced) known = holder_of(SessionFolder{ledger_, *replaced}.secret());

  const auto secret = known && known->secret ? *known->secret : SecretKey::generate();
  // Before the commit, or a crash could leave an agent whose secret nobody has.
  if (!workspace_.keyring().sources().token) folder_.keep(secret);
  const auto here = workspace_.repository();
  mesh::Caller caller;
  workspace_.log().transact([&](eventlog::Batch& batch) {
    caller =
        known ? known->caller : join_team(batch, here, host_, input_.session, secret.public_key());
    const auto& self = caller.actor.id;
    // Its model has called join_fleet or leave_fleet.
    if (const auto open = mesh::open_session(mesh::History{batch}, input_.session);
        open && open->agent != self)
      mesh::record(batch, mesh::EndSession{.session = input_.session, .reason = "renamed"});
    const SessionStarted start{.agent = self,
                               .session = input_.session,
                               .host = host_,
                               .repository = mesh::repository_of(mesh::History{batch}, self),
                               .model = input_.model};
    value_or_throw(mesh::execute(batch, caller, mesh::rule_for(start)));
  });
  write_file(folder_.host(), process_.id());
  if (replaced) {
    end(*replaced, "clear");
    process_.forget(*replaced);
  }
  end_lost_sessions();
  return {.caller = caller, .secret = secret};
}

/// A host that is killed runs no hook.
void HostSession::end_lost_sessions() const {
  for (const auto& dead : workers::HostProcess::dead_in(ledger_)) {
    for (const auto& session : dead.sessions()) {
      if (content_if_any(SessionFolder{ledger_, session}.host()) == dead.id()) end(session, "lost");
    }
    dead.forget_all();
  }
}

void HostSession::close() const {
  if (!folder_.is_open()) return;
  // The session that replaces it will end it, so that its agent is never away between the two.
  if (input_.cause == "clear") {
    write_file(folder_.cleared(), "");
    process_.note_active(input_.session);
    return;
  }
  end(input_.session, input_.cause);
  process_.forget(input_.session);
}

void HostSession::end(const SessionId& session, const std::string& reason) const {
  mesh::record(workspace_.log(), mesh::EndSession{.session = session, .reason = reason});
  SessionFolder{ledger_, session}.close();
}

}  // namespace meshledger::cli::hooks
