#include "bridges/routes/run_routes.hpp"

#include "inspect/views/runs/zhin_records.hpp"
#include "projections/queries/queries.hpp"
#include "schema/limits.hpp"

namespace meshledger::bridges {
namespace {

void answer(mcp::ToolExecutor& executor, const RouteRequest& routed,
            const std::function<mcp::Result(const mcp::Services&)>& data) {
  const auto query = [data](const mcp::Call& call) {
    call.services.dispatcher.advance();
    return data(call.services);
  };
  const auto reply = [reply = routed.reply](const mcp::Answer& found) {
    reply->send(found ? http::json_response(200, object_of({{"success", true}, {"data", *found}}))
                      : http::json_response(
                            status_of(found.refusal()),
                            object_of({{"success", false}, {"error", found.refusal().message}})));
  };
  submit(executor, {.handler = mcp::Query{query}, .reply = reply});
}

mcp::Result runs_of(const std::optional<std::string>& session, const mcp::Services& services) {
  if (!session) return refuse(Refusal::invalid_argument, "the query needs a sessionKey");
  auto ids = services.store.ask(projections::latest_runs, *session, limits::listed_runs + 1);
  const bool has_more = std::ssize(ids) > limits::listed_runs;
  if (has_more) ids.pop_back();
  const auto log = services.log.read();
  JsonArray runs;
  for (const auto& id : ids) runs.emplace_back(inspect::zhin_records_of(mesh::History{log}, id));
  return object_of({{"sessionKey", *session}, {"runs", std::move(runs)}, {"hasMore", has_more}});
}

mcp::Result run_called(const RunId& id, const mcp::Services& services) {
  const auto log = services.log.read();
  if (const auto run = mesh::Run::load(mesh::History{log}, id); !run) return run.refusal();
  return inspect::zhin_records_of(mesh::History{log}, id);
}

}  // namespace

Routes run_routes(mcp::ToolExecutor& executor) {
  const auto list = [&executor](const RouteRequest& routed) {
    answer(executor, routed, std::bind_front(runs_of, routed.request.parameter("sessionKey")));
  };
  const auto show = [&executor](const RouteRequest& routed) {
    answer(executor, routed, std::bind_front(run_called, RunId{routed.request.target.path.back()}));
  };
  return {{.path = "/api/agent/orchestration/runs", .methods = {"GET"}, .handle = list},
          {.path = "/api/agent/orchestration/runs/*", .methods = {"GET"}, .handle = show}};
}

}  // namespace meshledger::bridges
