#include "inspect/attribution/agent_context.hpp"

#include "mesh/revisions/rules.hpp"
#include "mesh/sessions/rules.hpp"
#include "schema/limits.hpp"

namespace meshledger::inspect {
namespace {

void add_worker(AgentContext& context, const mesh::History& history, const AgentSpawned& worker) {
  context.name = fmt::format("{}[{}]", worker.role, short_form(worker.agent.str()));
  const auto then = history.before(context.end);
  if (const auto attempt = then.last(mesh::keys::tries(worker.agent))) {
    context.host = attempt->runtime.substr(0, attempt->runtime.rfind("-cli"));
    const auto ending = history.last(mesh::keys::ending(attempt->attempt));
    if (!context.model)
      context.model = ending && ending->observed_model ? ending->observed_model : worker.model;
  }
  for (const auto& revision :
       then.latest(mesh::keys::revisions(worker.agent), SIZE_MAX, Reading::with_text)) {
    if (!mesh::is_automatic(revision.cause) &&
        context.prompts.size() + 1 < limits::explained_prompts)
      context.prompts.push_back(revision.note);
  }
  context.prompts.push_back(worker.prompt);
}

void add_session(AgentContext& context, const mesh::History& history, const Edit& edit) {
  const auto member = history.known(mesh::keys::joining(edit.agent));
  context.name = fmt::format(
      "{}/{}", history.known(mesh::keys::fleet(member.fleet)).name.value_or(""), member.name);
  const auto then = history.before(context.end);
  const auto start = then.known(mesh::keys::session_starts(edit.session));
  context.host = start.host;
  if (!context.model) {
    // The report at the end of the turn names the model that took it.
    const auto report = history.first(mesh::keys::usage_reports(edit.session), edit.position);
    context.model = report && report->model ? report->model : start.model;
  }
  for (const auto& given : then.latest(mesh::keys::prompts(edit.session), limits::explained_prompts,
                                       Reading::with_text))
    context.prompts.push_back(given.prompt);
}

}  // namespace

AgentContext AgentContext::of(const mesh::History& history, const Author& author) {
  const auto* edit = author.edit;
  AgentContext context{.agent = author.agent.value_or(AgentId{}),
                       .model = edit == nullptr ? std::nullopt : edit->model,
                       .end = edit == nullptr ? history.end() : edit->position};
  if (const auto worker = history.last(mesh::keys::agent(context.agent), Reading::with_text)) {
    add_worker(context, history, *worker);
  } else if (edit != nullptr) {
    add_session(context, history, *edit);
  }
  return context;
}

std::string_view title_of_host(std::string_view host) {
  if (host == "claude") return "Claude Code";
  if (host == "codex") return "Codex";
  return host == "opencode" ? "OpenCode" : host;
}

}  // namespace meshledger::inspect
