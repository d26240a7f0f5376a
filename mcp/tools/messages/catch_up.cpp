#include <algorithm>
#include <array>
#include <map>

#include "mcp/status/repository_status.hpp"
#include "mcp/tools/messages/inbox_reader.hpp"
#include "mesh/claims/claim.hpp"
#include "mesh/councils/council.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/messages/inbox.hpp"
#include "mesh/messages/rules.hpp"
#include "mesh/runs/graph.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

constexpr std::string_view status_section = "status";
constexpr std::size_t longest_remark = 120;
constexpr std::size_t longest_title = 60;
constexpr std::size_t prompt_bytes = 500;
/// What the lists leave of a page is the mail's.
constexpr std::size_t bytes_per_list = 900;

constexpr std::string_view not_joined_yet =
    "You have not joined a fleet, so you have no peers or mail. Call join_fleet for those.";

/// In the order of the log, by the positions of the events that they come from.
using Items = std::map<Position, Json>;

/// The lead's fleets and runs that `is_wanted`, newest first. It looks only so far back, and of
/// those that have ended it takes only the latest.
std::vector<mesh::Fact<FleetCreated>> fleets_led_by(
    const mesh::History& history, const AgentId& lead,
    const std::function<bool(const FleetCreated&)>& is_wanted) {
  std::vector<mesh::Fact<FleetCreated>> fleets;
  const auto key = mesh::keys::fleets_started_by(lead);
  auto fleet = history.last(key);
  for (std::int64_t skimmed = 0; fleet && skimmed < limits::skimmed_for_view; ++skimmed) {
    if (is_wanted(*fleet) && (std::ssize(fleets) < limits::listed_in_view ||
                              mesh::status_of(history, fleet->fleet) == FleetStatus::running))
      fleets.push_back(*fleet);
    fleet = history.before(fleet->position).last(key);
  }
  return fleets;
}

Json entry_for_lead(const mesh::History& history, const mesh::Fact<FleetCreated>& created) {
  const auto& id = created.fleet;
  if (!history.has(mesh::keys::run(id))) {
    const auto worker = history.first(mesh::keys::members(id));
    return object_of({{"fleet_id", id},
                      {"status", mesh::status_of(history, id)},
                      {"first_role", cut(worker ? worker->role : "", longest_title)},
                      {"created_at", created.time}});
  }
  const auto run = mesh::Run::known(history, id, Reading::with_text);
  const auto title = run.terms.goal ? run.terms.goal->statement : run.terms.title.value_or(Text{});
  return object_of({{"fleet_id", id},
                    {"run_id", id},
                    {"status", run.status},
                    {"title", cut(title.content(), longest_title)},
                    {"created_at", created.time}});
}

/// What one agent should know of the ledger, apart from its mail.
class CatchUpBuilder {
 public:
  static constexpr std::array<std::string_view, 7> sections{
      "peers", "votes", "claims", "claimed_by_others", "tasks", "claimable", "fleets"};

  CatchUpBuilder(const Call& call, const AgentId& agent) : agent_{agent} {
    const auto& services = call.services;
    const auto log = services.log.read();
    const mesh::Present present{log};
    const auto now = services.log.now();
    identity_ =
        object_of({{"agent_id", agent}, {"warning", mesh::recipient_warning(present, {}, agent)}});
    if (const auto fleet = mesh::fleet_of(present, agent))
      add_fleet(present, services.store, *fleet);
    add_votes(present, now);
    const auto checkout = call.checkout(present);
    const auto repository = checkout ? *checkout : call.repository();
    if (repository) add_claims(present, *repository, now);
    add_task(present);
    add_tasks(present, "tasks", present.all(mesh::keys::held_tasks(agent)));
    if (present.has(mesh::keys::joining(agent)))
      add_tasks(present, "claimable", mesh::claimable_tasks(present, repository));
    add_led(present, fleets_led_by(present, agent, [](const FleetCreated&) { return true; }));
  }

  /// For a caller that has not joined. Nothing tells such callers apart but their repositories.
  explicit CatchUpBuilder(const Services& services)
      : identity_{object_of({{"joined", false}, {"warning", not_joined_yet}})} {
    const auto repository = services.repository();
    const auto log = services.log.read();
    const mesh::Present present{log};
    add_led(present,
            fleets_led_by(present, Actor::the_operator().id, [&](const FleetCreated& fleet) {
              return fleet.repository == repository;
            }));
  }

  bool has_fleets() const { return !led_.empty(); }

  /// The start of each list. Those that are cut are named under `omitted`, with how much they lack.
  JsonObject overview() {
    auto reply = identity_;
    JsonObject omitted;
    for (const auto section : sections) {
      const auto items = foremost_first(section);
      JsonArray shown;
      for (std::size_t bytes = 0; const auto& item : items) {
        bytes += weight_of(item);
        if (bytes > bytes_per_list) break;
        shown.push_back(item);
      }
      if (shown.size() < items.size()) set_member(omitted, section, items.size() - shown.size());
      set_member(reply, section, std::move(shown));
    }
    return object_of({{"omitted", std::move(omitted)}}, std::move(reply));
  }

  JsonObject page_of(std::string_view section, Position after) {
    Page page{std::nullopt};
    for (const auto& [position, item] : lists_[std::string{section}]) {
      if (position > after && !page.add(item, position)) break;
    }
    return page.closing(object_of({{section, page.items()}}));
  }

 private:
  JsonArray foremost_first(std::string_view section) {
    auto& list = lists_[std::string{section}];
    JsonArray items;
    if (section == "fleets") {
      for (const auto& fleet : led_) items.push_back(list[fleet.position]);
    } else {
      for (const auto& [position, item] : list) items.push_back(item);
    }
    return items;
  }

  void add_led(const mesh::History& history, std::vector<mesh::Fact<FleetCreated>> fleets) {
    for (const auto& fleet : fleets)
      lists_["fleets"][fleet.position] = entry_for_lead(history, fleet);
    std::ranges::stable_partition(fleets, [&](const FleetCreated& fleet) {
      return mesh::status_of(history, fleet.fleet) == FleetStatus::running;
    });
    led_ = std::move(fleets);
  }

  void add_member(const AgentId& agent, Position position, JsonObject json) {
    if (agent == agent_) {
      identity_ = std::move(json);
    } else {
      lists_["peers"][position] = std::move(json);
    }
  }

  /// The members are the log's. Only when each was last active comes from the tables.
  void add_fleet(const mesh::History& history, projections::Store& store, const FleetId& fleet) {
    for (const auto& joined : mesh::joined_members_of(history, fleet)) {
      const auto change = history.last(mesh::keys::roles(joined.agent));
      const auto role = change ? change->role : joined.role.value_or(joined.name);
      const auto last_active = store.ask(projections::last_activity_of, joined.agent);
      add_member(joined.agent, joined.position,
                 object_of({{"agent_id", joined.agent},
                            {"name", joined.name},
                            {"role", cut(role, longest_remark)},
                            {"last_active_at", last_active}}));
    }
    for (const auto& worker : history.all(mesh::keys::members(fleet))) {
      add_member(worker.agent, worker.position,
                 object_of({{"agent_id", worker.agent},
                            {"role", cut(worker.role, longest_remark)},
                            {"status", mesh::status_of(history, worker.agent)}}));
    }
    const auto created = history.last(mesh::keys::fleet(fleet));
    identity_ = object_of({{"fleet_id", fleet}, {"fleet", created ? created->name : std::nullopt}},
                          identity_);
  }

  void add_votes(const mesh::Present& present, Time now) {
    for (const auto& terms : mesh::councils_awaiting(present, agent_, now)) {
      lists_["votes"][terms.position] =
          object_of({{"message_id", terms.council},
                     {"subject", cut(terms.subject.content(), longest_remark)},
                     {"proposer", mesh::called(present, terms.proposer)},
                     {"deadline", terms.deadline}});
    }
  }

  void add_claims(const mesh::Present& present, const Repository& repository, Time now) {
    for (const auto& claim : mesh::live_claims(present, repository, now)) {
      const bool is_own = claim.agent == agent_;
      auto json = object_of({{"path", claim.pattern}, {"expires_at", claim.expires_at}});
      if (!is_own) set_member(json, "holder", mesh::called(present, claim.agent));
      if (claim.reason) set_member(json, "reason", cut(claim.reason->content(), longest_remark));
      lists_[is_own ? "claims" : "claimed_by_others"][claim.position] = std::move(json);
    }
  }

  /// A worker has the one that it was spawned for.
  void add_task(const mesh::History& history) {
    const auto spawned = history.last(mesh::keys::agent(agent_), Reading::with_text);
    if (!spawned || !mesh::is_live(mesh::status_of(history, agent_))) return;
    const auto task_move = history.last(mesh::keys::task_move(agent_));
    lists_["tasks"][spawned->position] =
        object_of({{"task_id", task_move ? std::optional{task_move->task} : std::nullopt},
                   {"prompt", start_of(spawned->prompt.content(), prompt_bytes)},
                   {"prompt_bytes", spawned->prompt.content().size()}});
  }

  void add_tasks(const mesh::History& history, const std::string& section,
                 const std::vector<mesh::Fact<TaskMoved>>& moves) {
    for (const auto& move : moves) {
      const auto task = mesh::Task::known(history, move.task, Reading::with_text);
      lists_[section][move.position] =
          object_of({{"task_id", move.task},
                     {"run_id", move.run},
                     {"objective", cut(task.terms.brief.objective.content(), longest_remark)},
                     {"claim_expires_at", task.claim_expiry(history)}});
    }
  }

  AgentId agent_;
  JsonObject identity_;
  std::map<std::string, Items> lists_;
  /// The running first, and then the newest.
  std::vector<mesh::Fact<FleetCreated>> led_;
};

JsonObject with_mail(const Call& call, const AgentId& agent, JsonObject reply) {
  const auto room = limits::page_bytes - std::min(weight_of(reply), limits::page_bytes);
  const auto mail = InboxReader{call}.deliver({.agent = agent}, Page{std::nullopt, room});
  auto& omitted = as_object(reply.at("omitted"));
  if (mail.has_more())
    set_member(omitted, "messages",
               std::ssize(mesh::inbox_of(mesh::Present{call.services.log.read()}, agent)) -
                   std::ssize(mail.items()));
  if (omitted.empty()) {
    reply.erase("omitted");
  } else {
    set_member(reply, "note",
               "Some lists are truncated. For more messages, call wait_for_message with cursor as "
               "after. For another list, call catch_up with that list's name as section.");
  }
  return object_of({{"messages", mail.items()}, {"cursor", fmt::to_string(mail.end().index)}},
                   std::move(reply));
}

/// A lead need not have joined to start fleets, or to find them again.
Result recover_fleets(const Services& services, const std::optional<std::string>& section,
                      Position after) {
  CatchUpBuilder builder{services};
  if (!builder.has_fleets() || section.value_or("fleets") != "fleets") {
    return refuse(Refusal::invalid_argument,
                  "'agent_id' is required without a token: {}. Or call join_fleet first",
                  describe(agent_reference()));
  }
  if (section) return builder.page_of(*section, after);
  auto reply = builder.overview();
  if (as_object(reply.at("omitted")).empty()) {
    reply.erase("omitted");
  } else {
    set_member(reply, "note",
               "The list is truncated. For the rest, call catch_up with fleets as section.");
  }
  return reply;
}

Result recover_context(Call& call) {
  const auto& services = call.services;
  auto agent = call.arguments.find<AgentId>("agent_id");
  if (!agent && call.caller.actor.is_authenticated()) agent = call.caller.actor.id;
  if (auto refusal = agent ? call.caller.check_acting_as(*agent) : std::nullopt) return *refusal;
  const auto after = cursor_in(call);
  if (!after) return after.refusal();
  services.dispatcher.advance();

  const auto section = call.arguments.find<std::string>("section");
  if (section == status_section) return repository_status(call);
  if (!agent) return recover_fleets(services, section, *after);
  CatchUpBuilder builder{call, *agent};
  return section ? builder.page_of(*section, *after) : with_mail(call, *agent, builder.overview());
}

Tool catch_up() {
  std::vector sections(CatchUpBuilder::sections.begin(), CatchUpBuilder::sections.end());
  sections.push_back(status_section);
  return {
      .name = "catch_up",
      .toolsets = {Toolset::core, Toolset::worker, Toolset::team},
      .description =
          "Show who you are, and your peers, mail, open votes, claims, tasks and fleets. Call it "
          "first, and when lost.",
      .input = object({optional("agent_id", agent_reference(), "By default, yours."),
                       optional("section", one_of({sections.begin(), sections.end()}),
                                "Only this list, in full. status: the repository."),
                       cursor_argument()}),
      .handler = Query{recover_context},
      .reach = Reach::own,
  };
}

}  // namespace

std::vector<Tool> catch_up_tools() { return {catch_up()}; }

}  // namespace meshledger::mcp
