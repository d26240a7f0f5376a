#include "mesh/fleets/templates.hpp"

#include "inspect/meshfleet/rows.hpp"
#include "mcp/tools/budget_argument.hpp"
#include "mcp/tools/fleets/agent_arguments.hpp"
#include "platform/formats/unicode.hpp"
#include "projections/queries/templates.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

JsonObject json_of(const TemplateSaved& saved, std::optional<Time> created_at) {
  return object_of({{"name", saved.name},
                    {"description", saved.description.content()},
                    {"agents", inspect::json_in_column(projections::agents_column(saved))},
                    {"created_at", created_at},
                    {"version", saved.version},
                    {"id", saved.id}});
}

/// A template's roles are trimmed, as MeshFleet's are, so only what is left must be plain.
InputSchema template_agent() {
  auto properties = agent_arguments();
  std::ranges::find(properties, "role", &Property::name)->schema =
      std::make_shared<InputSchema>(words(limits::role_bytes));
  return agent_object(std::move(properties))
      .where("role", "must have no control or direction-changing character",
             [](inspect::Field agent) { return is_plain_line(trimmed(agent["role"].text())); });
}

Tool save_fleet_template() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    const auto description = call.arguments.find<std::string>("description").value_or("");
    TemplateSaved saved{.id = TemplateId::fresh(),
                        .name = call.arguments.get<std::string>("name"),
                        .description = Text::salted(trimmed(description)),
                        .agents = agents_in(call.arguments),
                        .repository = call.repository()};
    for (auto& agent : saved.agents) {
      agent.role = trimmed(agent.role);
      agent.prompt = Text::salted(trimmed(agent.prompt.content()));
    }
    return mesh::decide(context, mesh::SaveTemplate{std::move(saved)});
  };
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    return object_of({{"template", json_of(accepted.first<TemplateSaved>(), accepted.after.now)}});
  };
  return {
      .name = "save_fleet_template",
      .toolsets = {Toolset::fleets},
      .description = "Save a list of agents as a named template. Each save is a new version.",
      .input =
          object({required("name", words(64).matching("^[a-z0-9_-]+$"), "The template's name."),
                  required("agents", list_of(template_agent(), 1, limits::agents_per_template),
                           "As for spawn_fleet."),
                  optional("description", text(limits::payload_bytes), "What the fleet is for.")}),
      .handler = Command{.decide = decide, .answer = answer},
  };
}

Tool list_fleet_templates() {
  const auto answer = [](Call& call) {
    const auto rows =
        call.services.store.ask(projections::templates, call.arguments.find<std::string>("name"));
    const auto log = call.services.log.read();
    JsonArray templates;
    for (const auto& row : rows) {
      const auto saved = mesh::History{log}.last(
          mesh::keys::fleet_template(TemplateSaved::key_of(row.name, row.version)),
          Reading::with_text);
      if (saved && mesh::is_offered(*saved, call.scope))
        templates.emplace_back(json_of(*saved, row.created_at));
    }
    return object_of({{"templates", std::move(templates)}});
  };
  return {.name = "list_fleet_templates",
          .toolsets = {Toolset::fleets},
          .description = "List every version of this repository's templates, by name.",
          .input = object({optional("name", identifier(), "List only this template's versions.")}),
          .handler = Query{answer},
          .reach = Reach::listed};
}

Outcome<TemplateSaved> template_of(const Call& call, const mesh::RuleContext& context) {
  return mesh::template_named(context.history, call.arguments.get<std::string>("name"),
                              call.arguments.find<std::uint32_t>("version"), call.scope);
}

Tool spawn_from_template() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) -> Decision {
    auto saved = template_of(call, context);
    if (!saved) return saved.refusal();
    if (call.arguments.find<bool>("launch") != true) return nothing();
    // With a salt of its own, each prompt can be redacted apart from the template's.
    for (auto& agent : saved->agents)
      agent.prompt = Text::salted(std::string{agent.prompt.content()});
    return spawn(call, context, saved->agents);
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
          "Return a template's arguments for spawn_fleet, as spec. With launch, also start the "
          "fleet and return fleet_id and agent_ids.",
      .input = object({required("name", identifier(), "From list_fleet_templates."),
                       optional("version", integer(1, std::numeric_limits<std::uint32_t>::max()),
                                "By default, the highest."),
                       optional("launch", boolean(), "Start the fleet now."),
                       budget_argument("What that fleet may spend.")}),
      .handler = Command{.decide = decide, .answer = answer},
      .is_open_world = true,
  };
}

}  // namespace

std::vector<Tool> template_tools() {
  return {save_fleet_template(), list_fleet_templates(), spawn_from_template()};
}

}  // namespace meshledger::mcp
