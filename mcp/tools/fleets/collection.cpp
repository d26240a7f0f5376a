#include "mcp/tools/fleets/collection.hpp"

#include <algorithm>

#include "inspect/views/agent_views.hpp"
#include "mcp/status/fleet_status.hpp"
#include "mcp/tools/fleets/shortening.hpp"
#include "mcp/tools/page.hpp"
#include "platform/formats/unicode.hpp"

namespace meshledger::mcp {
namespace {

using Workers = std::vector<projections::AgentDetail>;

/// No more than these fit in a reply, however little each has to say.
constexpr std::int64_t most_results_that_fit = 200;

JsonObject page_of_results(const Collection& wanted, const Workers& workers,
                           std::optional<std::int64_t> limit) {
  auto page = Page::whole_unless(limit);
  const auto first =
      std::ranges::upper_bound(workers, wanted.after.index, {}, &projections::AgentRow::position);
  auto last = first;
  while (last != workers.end() && page.add(nullptr, {last->position})) ++last;
  return page.closing(inspect::results_of(wanted.fleet, workers, {first, last}));
}

JsonObject results_that_fit(const Collection& wanted, const Workers& workers) {
  auto count = std::min(wanted.limit.value_or(std::ssize(workers)), most_results_that_fit);
  auto limit = wanted.limit || count < std::ssize(workers) ? std::optional{count} : std::nullopt;
  for (;; limit = count = count * 7 / 8) {
    auto reply = page_of_results(wanted, workers, limit);
    if (auto shown = results_within(limits::results_bytes, reply)) return *std::move(shown);
    if (count <= 1) return reply;
  }
}

/// Fills the room that `reply` leaves with the output of its one result.
JsonObject with_output_from(std::size_t offset, std::string_view output, JsonObject reply) {
  constexpr std::size_t closing_bytes = 200;
  const auto room = limits::results_bytes - closing_bytes - weight_of(reply);
  const auto rest = output.substr(start_of_character(output, offset));
  // Escapes make text up to six times as long.
  auto part = start_of(rest, room);
  while (weight_of(Json(part)) > room) part = start_of(rest, part.size() * 7 / 8);
  set_member(as_object(reply.at("results").at(0)), "output", part);
  if (part.size() == rest.size()) return reply;
  return object_of(
      {{"next_offset", output.size() - rest.size() + part.size()},
       {"note", "The output goes on. Repeat this call with next_offset as its offset."}},
      std::move(reply));
}

Answer result_of_one(const Collection& wanted, const AgentId& id, Workers workers) {
  const auto worker = std::ranges::find(workers, id, &projections::AgentRow::id);
  if (worker == workers.end()) {
    return refuse(Refusal::unknown_agent,
                  "fleet {} has no worker {}; leave out 'agent_id' to list them", wanted.fleet, id);
  }
  if (wanted.is_whole) return inspect::results_of(wanted.fleet, workers, {worker, 1});
  const auto output = std::exchange(worker->output, std::nullopt);
  if (const auto size = output ? output->size() : 0; wanted.offset > size) {
    return refuse(Refusal::invalid_argument,
                  "'offset' must be at most {}, the size of the agent's output in bytes", size);
  }
  auto reply = inspect::results_of(wanted.fleet, workers, {worker, 1});
  reply = results_within(limits::results_bytes * 2 / 3, reply).value_or(reply);
  if (auto* advice = find_member(reply, "how_to_get_the_rest"))
    *advice = "This result is truncated. For all of it, call again with verbosity full.";
  return output ? with_output_from(wanted.offset, *output, std::move(reply)) : reply;
}

}  // namespace

Answer collect(const eventlog::Log& log, const Collection& wanted) {
  auto workers = observe_workers(log, wanted.fleet, Reading::typed_fields);
  if (wanted.agent) return result_of_one(wanted, *wanted.agent, std::move(workers));
  auto reply = wanted.is_whole ? page_of_results(wanted, workers, wanted.limit)
                               : results_that_fit(wanted, workers);
  if (workers.empty() && !mesh::History{log.read()}.has(mesh::keys::fleet(wanted.fleet)))
    set_member(reply, "note", "There is no fleet with this id; see list_fleets.");
  return reply;
}

}  // namespace meshledger::mcp
