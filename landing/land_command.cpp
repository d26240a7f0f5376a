#include "landing/land_command.hpp"

#include "approvals/proofs/evidence_views.hpp"
#include "landing/moves.hpp"
#include "mesh/landing/landing.hpp"
#include "platform/formats/shell_words.hpp"

namespace meshledger::landing {

std::string source_word(const LandingQueued& terms) {
  const auto name = name_of_source(terms);
  return terms.commit && for_shell({name}) != name ? approvals::short_commit(*terms.commit) : name;
}

std::string land_command(const LandingQueued& terms) {
  return land_command(terms, source_word(terms));
}

std::string land_command(const LandingQueued& terms, const std::string& what) {
  auto command = for_shell({"land", what});
  if (terms.pushes) command += " --push";
  if (terms.opens_pull_request) command += " --pr";
  return command;
}

std::string land_command(const mesh::History& history, const AgentId& worker) {
  const auto last = history.last(mesh::keys::landings_of(worker.str()));
  return last ? land_command(*last) : "land " + short_form(worker.str());
}

}  // namespace meshledger::landing
