#include "mesh/fleets/templates.hpp"

#include <algorithm>

#include "mesh/core/event_indexer.hpp"
#include "mesh/replay/redecide.hpp"

namespace meshledger::mesh {
namespace {

/// 0 if there is none.
std::uint32_t highest_version(const History& history, std::string_view name) {
  const auto last = history.last(keys::template_versions(name));
  if (!last) return 0;
  if (last->assurance != Assurance::imported) return last->version;
  // An import brings them in any order.
  return std::ranges::max(history.all(keys::template_versions(name)), {}, &TemplateSaved::version)
      .version;
}

std::uint32_t highest_offered(const History& history, std::string_view name, const Scope& scope) {
  if (scope.is_whole()) return highest_version(history, name);
  std::uint32_t highest = 0;
  for (const auto& saved : history.all(keys::template_versions(name))) {
    if (is_offered(saved, scope)) highest = std::max(highest, saved.version);
  }
  return highest;
}

}  // namespace

bool is_offered(const TemplateSaved& saved, const Scope& scope) {
  return !saved.repository || scope.covers(saved.repository);
}

Decision decide(const RuleContext& context, const SaveTemplate& command) {
  const auto& history = context.history;
  if (command.saved.agents.empty())
    return refuse(Refusal::invalid_argument, "a template needs at least one agent");
  const auto worker = context.caller.worker();
  if (worker && history.known(keys::agent(*worker)).access == FileAccess::read)
    return refuse(Refusal::not_allowed, "you may only read, so you cannot save a template");

  auto saved = command.saved;
  saved.version = highest_version(history, saved.name) + 1;
  return emit(std::move(saved));
}

Outcome<TemplateSaved> template_named(const History& history, std::string_view name,
                                      std::optional<std::uint32_t> version, const Scope& scope) {
  const auto key =
      TemplateSaved::key_of(name, version ? *version : highest_offered(history, name, scope));
  const auto saved = history.last(keys::fleet_template(key), Reading::with_text);
  if (!saved || !is_offered(*saved, scope)) {
    return refuse(Refusal::unknown_template, "there is no template {}; see list_fleet_templates",
                  version ? key : name);
  }
  // By its words, since a copy that came through a JSON export has no record of the redaction.
  const auto is_redacted = [](const TemplateAgent& agent) {
    return agent.prompt.content() == Text::placeholder;
  };
  if (std::ranges::any_of(saved->agents, is_redacted)) {
    return refuse(Refusal::unknown_template,
                  "the prompts of {} were redacted; save it again, or give another 'version'", key);
  }
  return static_cast<const TemplateSaved&>(*saved);
}

IndexChanges EventIndexer::operator()(const TemplateSaved& event) const {
  return {.added = {keys::fleet_template(event.key()), keys::template_versions(event.name)}};
}

Decision Redecider::operator()(const TemplateSaved& event) const {
  return decide(context, SaveTemplate{event});
}

}  // namespace meshledger::mesh
