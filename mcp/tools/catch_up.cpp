#include <algorithm>
#include <array>

#include "inspect/terminal.hpp"
#include "mcp/inbox.hpp"
#include "mesh/claims/claim.hpp"
#include "mesh/councils/council.hpp"
#include "mesh/fleets/fleet.hpp"
#include "runtime/git/repository.hpp"

namespace meshledger::mcp {
namespace {

using namespace shapes;

constexpr std::size_t longest_remark = 120;
constexpr std::size_t longest_prompt = 400;
/// What the lists leave of a page is the mail's.
constexpr std::size_t bytes_per_list = 900;

/// What one agent should know of the ledger.
struct Briefing {
  const Services& services;
  mesh::History history;
  AgentId agent;
  std::vector<projections::PeerRow> fleet;
  Time now;

  JsonObject identity() const {
    const auto self = std::ranges::find(fleet, agent, &projections::PeerRow::id);
    const auto id = mesh::fleet_of(history, agent);
    const auto created = id ? history.last(mesh::keys::fleet(*id)) : std::nullopt;
    return object_of({{"fleet_id", id}, {"fleet", created ? created->name : std::nullopt}},
                     self == fleet.end() ? object_of({{"agent_id", agent}}) : json_of(*self));
  }

  JsonArray peers() const {
    JsonArray items;
    for (const auto& peer : fleet) {
      if (peer.id != agent) items.push_back(json_of(peer));
    }
    return items;
  }

  JsonArray votes() const {
    JsonArray items;
    for (const auto& terms : mesh::councils_awaiting(history, agent, now)) {
      items.push_back(object_of({{"message_id", terms.council},
                                 {"subject", inspect::cut(terms.subject.content(), longest_remark)},
                                 {"proposer", mesh::called(history, terms.proposer)},
                                 {"deadline", terms.deadline}}));
    }
    return items;
  }

  JsonArray own_claims() const { return claims(true); }
  JsonArray claims_of_others() const { return claims(false); }

  /// A worker has the one that it was spawned for.
  JsonArray tasks() const {
    const auto spawned = history.last(mesh::keys::agent(agent), Reading::with_text);
    if (!spawned || !mesh::is_live(mesh::status_of(history, agent))) return {};
    return to_json(std::vector{object_of(
                       {{"prompt", inspect::cut(spawned->prompt.content(), longest_prompt)}})})
        .as_array();
  }

  JsonArray claims(bool are_own) const {
    JsonArray items;
    const auto repository = runtime::repository_of(services.directory);
    if (!repository) return items;
    for (const auto& claim : mesh::live_claims(history, *repository, now)) {
      if ((claim.agent == agent) != are_own) continue;
      auto json = object_of({{"path", claim.pattern}, {"expires_at", claim.expires_at}});
      if (!are_own) json["holder"] = mesh::called(history, claim.agent);
      if (claim.reason) json["reason"] = inspect::cut(claim.reason->content(), longest_remark);
      items.push_back(std::move(json));
    }
    return items;
  }

  static JsonObject json_of(const projections::PeerRow& peer) {
    return object_of({{"agent_id", peer.id},
                      {"name", peer.name},
                      {"role", inspect::cut(peer.role, longest_remark)},
                      {"status", peer.name ? std::nullopt : std::optional{peer.status}},
                      {"last_active_at", peer.last_active_at}});
  }
};

struct Section {
  std::string_view name;
  JsonArray (Briefing::*items)() const;
};

constexpr std::array sections{
    Section{.name = "peers", .items = &Briefing::peers},
    Section{.name = "votes", .items = &Briefing::votes},
    Section{.name = "claims", .items = &Briefing::own_claims},
    Section{.name = "claimed_by_others", .items = &Briefing::claims_of_others},
    Section{.name = "tasks", .items = &Briefing::tasks}};

/// Its cursor counts the items that came before.
Result page_of(const Call& call, const Briefing& briefing, const Section& section) {
  const auto skipped = cursor_in(call);
  if (!skipped) return skipped.refusal();
  const auto items = (briefing.*section.items)();
  Page page{std::nullopt};
  for (auto index = skipped->index; index < items.size(); ++index)
    page.add(items[index], {index + 1});
  return page.closing(object_of({{section.name, page.items()}}));
}

/// The start of each list. Those that are cut are named under `omitted`, with how much they lack.
JsonObject overview_of(const Briefing& briefing) {
  auto reply = briefing.identity();
  JsonObject omitted;
  for (const auto& section : sections) {
    const auto items = (briefing.*section.items)();
    auto& shown = reply[section.name].emplace_array();
    for (std::size_t bytes = 0; const auto& item : items) {
      bytes += weight_of(item);
      if (bytes > bytes_per_list) break;
      shown.push_back(item);
    }
    if (shown.size() < items.size()) omitted[section.name] = items.size() - shown.size();
  }
  reply["omitted"] = std::move(omitted);
  return reply;
}

JsonObject with_mail(const Call& call, const AgentId& agent, JsonObject reply) {
  const auto room = limits::page_bytes - std::min(weight_of(reply), limits::page_bytes);
  const auto mail = Courier{call}.deliver({.agent = agent}, Page{std::nullopt, room});
  auto& omitted = reply["omitted"].as_object();
  if (mail.has_more())
    omitted["messages"] =
        call.services.store.ask(projections::inbox_size, agent) - std::ssize(mail.items());
  if (omitted.empty()) {
    reply.erase("omitted");
  } else {
    reply["note"] =
        "Some lists are cut. For more messages call wait_for_message with cursor as after, and for "
        "another list call catch_up with its name as section.";
  }
  return object_of({{"messages", mail.items()}, {"cursor", fmt::to_string(mail.end().index)}},
                   std::move(reply));
}

Result recover_context(Call& call) {
  const auto& services = call.services;
  const auto agent = call.arguments.get<AgentId>("agent_id");
  if (auto objection = call.caller.objection_to_acting_as(agent)) return *objection;
  services.dispatcher.advance();

  const auto log = services.log.read();
  const mesh::History history{log};
  const Briefing briefing{
      .services = services,
      .history = history,
      .agent = agent,
      .fleet = services.store.ask(projections::peers_in,
                                  mesh::fleet_of(history, agent).value_or(FleetId{})),
      .now = services.log.now()};
  const auto wanted = call.arguments.find<std::string>("section");
  if (!wanted) return with_mail(call, agent, overview_of(briefing));
  return page_of(call, briefing, *std::ranges::find(sections, *wanted, &Section::name));
}

Tool catch_up() {
  std::vector<std::string_view> names;
  std::ranges::transform(sections, std::back_inserter(names), &Section::name);
  return {
      .name = "catch_up",
      .toolsets = {Toolset::core, Toolset::worker, Toolset::team},
      .description =
          "Who you are, your peers, your mail, the votes that await you, claims and tasks. Call it "
          "when you start, or have lost track.",
      .input = object({own_agent("agent_id", "Whose."),
                       optional("section", one_of(names), "Only this list, at length."),
                       cursor_argument()}),
      .handler = Query{recover_context},
  };
}

}  // namespace

std::vector<Tool> catch_up_tools() { return {catch_up()}; }

}  // namespace meshledger::mcp
