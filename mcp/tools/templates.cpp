#include "mesh/fleets/templates.hpp"

#include "inspect/records/rows.hpp"
#include "mcp/recruiting.hpp"
#include "projections/templates.hpp"
#include "schema/limits.hpp"
#include "schema/unicode.hpp"

namespace meshledger::mcp {
namespace {

using namespace shapes;

JsonObject json_of(const projections::TemplateRow& saved) {
  return object_of({{"name", saved.name},
                    {"description", saved.description},
                    {"agents", inspect::json_in_column(saved.agents)},
                    {"created_at", saved.created_at},
                    {"version", saved.version},
                    {"id", saved.id}});
}

Tool save_fleet_template() {
  const auto decide = [](Call& call, const mesh::Situation& situation) {
    const auto description = call.arguments.find<std::string>("description").value_or("");
    TemplateSaved saved{.id = TemplateId::fresh(),
                        .name = call.arguments.get<std::string>("name"),
                        .description = Text::seal(trimmed(description)),
                        .agents = agents_in(call.arguments)};
    for (auto& agent : saved.agents) {
      agent.role = trimmed(agent.role);
      agent.prompt = Text::seal(trimmed(agent.prompt.content()));
    }
    return mesh::decide(situation, mesh::SaveTemplate{std::move(saved)});
  };
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    const auto& saved = accepted.first<TemplateSaved>();
    return object_of({{"template", json_of({.id = saved.id,
                                            .name = saved.name,
                                            .description = std::string{saved.description.content()},
                                            .agents = projections::agents_column(saved),
                                            .created_at = accepted.after.now,
                                            .version = saved.version})}});
  };
  return {
      .name = "save_fleet_template",
      .toolsets = {Toolset::fleets},
      .description = "Keep a fleet's agents under a name. Each save is a new version.",
      .input = object(
          {required("name", words(64).matching("^[a-z0-9_-]+$"), "The template's name."),
           required("agents", list_of(object(agent_arguments()), 1, limits::agents_per_template),
                    "As for spawn_fleet."),
           optional("description", text(limits::payload_bytes), "What the fleet is for.")}),
      .handler = Command{.decide = decide, .answer = answer},
  };
}

Tool list_fleet_templates() {
  const auto answer = [](Call& call) {
    JsonArray templates;
    for (const auto& saved :
         call.services.store.ask(projections::templates, call.arguments.find<std::string>("name")))
      templates.push_back(json_of(saved));
    return object_of({{"templates", std::move(templates)}});
  };
  return {.name = "list_fleet_templates",
          .toolsets = {Toolset::fleets},
          .description = "List every version of every template, by name.",
          .input = object({optional("name", identifier(), "Only this one's versions.")}),
          .handler = Query{answer}};
}

Outcome<TemplateSaved> template_of(const Call& call, const mesh::Situation& situation) {
  return mesh::template_named(situation.history, call.arguments.get<std::string>("name"),
                              call.arguments.find<std::uint32_t>("version"));
}

Tool spawn_from_template() {
  const auto decide = [](Call& call, const mesh::Situation& situation) -> Decision {
    auto saved = template_of(call, situation);
    if (!saved) return saved.refusal();
    if (call.arguments.find<bool>("launch") != true) return nothing();
    // With a salt of its own, each prompt can be redacted apart from the template's.
    for (auto& agent : saved->agents)
      agent.prompt = Text::seal(std::string{agent.prompt.content()});
    return spawn(call, situation, saved->agents);
  };
  const auto answer = [](const Call& call, const mesh::Accepted& accepted) -> Result {
    const auto saved = template_of(call, accepted.after);
    if (!saved) return saved.refusal();
    const auto agents = inspect::json_in_column(projections::agents_column(*saved));
    return object_of({{"spec", object_of({{"agents", agents}})}, {"version", saved->version}},
                     accepted.events.empty() ? JsonObject{} : ids_spawned_by(accepted));
  };
  return {
      .name = "spawn_from_template",
      .toolsets = {Toolset::fleets},
      .description =
          "Return a template as spec, the arguments for spawn_fleet. Only with launch does it "
          "start "
          "the fleet itself, and also return fleet_id and agent_ids.",
      .input = object({required("name", identifier(), "From list_fleet_templates."),
                       optional("version", integer(1, std::numeric_limits<std::uint32_t>::max()),
                                "By default, the highest."),
                       optional("launch", boolean(), "Start it now.")}),
      .handler = Command{.decide = decide, .answer = answer},
      .is_open_world = true,
  };
}

}  // namespace

std::vector<Tool> template_tools() {
  return {save_fleet_template(), list_fleet_templates(), spawn_from_template()};
}

}  // namespace meshledger::mcp
