#include "mcp/status/remedies.hpp"

#include "landing/land_command.hpp"
#include "mesh/revisions/rules.hpp"
#include "projections/queries/landings.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

std::string remedy_for_landing(sqlite::Database& database, const mesh::History& history,
                               const Alert& alert) {
  for (const auto& id : projections::landings_in(database, alert.fleet, limits::listed_in_view)) {
    const auto landing = mesh::Landing::known(history, id);
    if (projections::title_of(landing.terms) != alert.subject) continue;
    const auto& agent = landing.terms.agent;
    const auto ending = agent ? mesh::last_ending_of(history, *agent) : std::nullopt;
    // A worker that was retried since has work that nobody has tried to land.
    const bool needs_revision =
        alert.kind == Alert::Kind::refused && ending && ending->position < landing.state.position;
    return needs_revision ? fmt::format("revise {} TEXT", landing::source_word(landing.terms))
                          : landing::land_command(landing.terms);
  }
  return "show " + short_form(alert.fleet.str());
}

}  // namespace

std::string remedy_for(sqlite::Database& database, const mesh::History& history,
                       const Alert& alert) {
  const auto word = [&](const auto& id) { return short_form(id ? id->str() : alert.fleet.str()); };
  const auto work = alert.task ? word(alert.task) : word(alert.agent);
  switch (alert.kind) {
    using enum Alert::Kind;
    case question:
      return fmt::format("send {} TEXT", word(alert.message));
    case lost:
    case failed:
    case blocked:
    case not_achieved:
      return "retry " + work;
    case budget_exhausted:
      return alert.command.value_or("resume " + short_form(alert.fleet.str()));
    case budget_low:
      return alert.command.value_or("cost");
    case refused:
    case unjudged:
      return remedy_for_landing(database, history, alert);
    case awaiting_approval:
      return "approve " + word(alert.message);
    case denied:
    case stuck:
    case silent:
      return "logs " + word(alert.agent);
    case deadline:
    case unacknowledged:
    case waiting_provider:
      break;
  }
  return "show " + word(alert.message);
}

}  // namespace meshledger::mcp
