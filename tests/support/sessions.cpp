#include "tests/support/sessions.hpp"

#include "mesh/fleets/addresses.hpp"
#include "mesh/fleets/joining.hpp"
#include "mesh/sessions/rules.hpp"

namespace meshledger::testing {

Worker join_for_session(Ledger& ledger) {
  const auto repository = ledger.executor().services().repository();
  const auto team = mesh::fleet_named(mesh::History{ledger.log().read()}, repository, "team");
  Worker agent{.id = fresh_uuid(), .attempt = {}, .secret = SecretKey::generate()};
  mesh::Join command{.member = {.agent = AgentId{agent.id},
                                .fleet = team ? team->fleet : FleetId::fresh(),
                                .name = "claude-" + short_form(agent.id),
                                .key = agent.secret.public_key(),
                                .signs_mail = true,
                                .is_for_session = true}};
  if (!team)
    command.new_fleet = {.fleet = command.member.fleet, .repository = repository, .name = "team"};
  ledger.decide_as_operator(command);
  return agent;
}

SessionStarted start_of_session(Ledger& ledger, const Worker& agent, const std::string& session) {
  return {.agent = AgentId{agent.id},
          .session = SessionId{session},
          .host = "claude",
          .repository = ledger.executor().services().repository()};
}

void play_session(Ledger& ledger) {
  const auto self = join_for_session(ledger);
  const auto start = start_of_session(ledger, self, fresh_uuid());
  const auto& agent = start.agent;
  const auto& session = start.session;
  const Repository repository{"repository"};
  ledger.decide(start, self);
  for (const auto& activity : std::vector<mesh::RecordActivity>{
           {PromptGiven{.agent = agent, .session = session, .prompt = Text::salted("Go.")}},
           {CommandRan{.agent = agent, .session = session, .command = Text::salted("ls")}},
           {FileEdited{.agent = agent,
                       .session = session,
                       .repository = repository,
                       .path = "a",
                       .anchors = {7}}},
           {EditsMissed{.agent = agent, .session = session, .repository = repository}},
           {UsageReported{.agent = agent, .session = session}}})
    ledger.decide(activity, self);
  ledger.decide(mesh::EndSession{.session = session, .reason = "other"}, self);
}

}  // namespace meshledger::testing
