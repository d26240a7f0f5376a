#include "bridges/a2a/listing.hpp"

#include <map>

#include "bridges/a2a/protocol.hpp"
#include "bridges/a2a/views.hpp"
#include "mcp/executor/arguments.hpp"
#include "mcp/input/validation.hpp"
#include "schema/limits.hpp"
#include "schema/parse_time.hpp"

namespace meshledger::a2a {
namespace {

using mesh::A2aTask;

/// A task's place in the list, from which a page goes on whatever has been added meanwhile.
using Place = std::pair<Time, Position>;

std::string token_of(const Place& place) {
  return to_hex(to_big_endian(static_cast<std::uint64_t>(to_milliseconds(place.first))) +
                to_big_endian(place.second.index));
}

const mcp::InputSchema& params_schema() {
  using namespace mcp::schemas;
  using namespace states;
  static const auto schema = object({
      optional("contextId", text(limits::id_bytes), ""),
      optional("status",
               one_of({unspecified, submitted, working, completed, failed, canceled, rejected,
                       input_required, auth_required}),
               ""),
      optional("pageSize", integer(1, limits::largest_a2a_page), ""),
      optional("pageToken", text(limits::id_bytes).matching("^([0-9a-f]{32})?$"), ""),
      optional("historyLength", integer(0), ""),
      optional("statusTimestampAfter", words(limits::id_bytes), ""),
      optional("includeArtifacts", boolean(), ""),
  });
  return schema;
}

/// By their tokens, which sort as their places do: the newest status first.
auto matches_of(const mesh::History& history, std::string_view addressee, const Json& params,
                Time earliest) {
  const auto context = text_in(member_of(params, "contextId"));
  const auto status = string_in(member_of(params, "status")).value_or(states::unspecified);
  std::map<std::string, A2aTask, std::greater<>> tasks;
  for (const auto& message :
       history.all(context.empty() ? mesh::keys::a2a_messages_to(addressee)
                                   : mesh::keys::a2a_messages_to(addressee, context))) {
    const auto task = A2aTask::load(history, message.task);
    if (task && task->since >= earliest &&
        (status == states::unspecified || status == name_of(task->state)))
      tasks.emplace(token_of({task->since, task->opening.position}), *task);
  }
  return tasks;
}

}  // namespace

Outcome<JsonObject> list_tasks(const mesh::History& history, std::string_view addressee,
                               Json params) {
  if (auto refusal = mcp::validate(params, params_schema())) return *std::move(refusal);
  const mcp::Arguments args{params};
  const auto earliest = parse_time(args.find<std::string>("statusTimestampAfter").value_or("0"));
  if (!earliest)
    return refuse(Refusal::invalid_argument, "'statusTimestampAfter': {}",
                  earliest.refusal().message);
  const auto size = args.find<std::size_t>("pageSize").value_or(limits::usual_a2a_page);
  const Detail detail{.history = args.find<std::size_t>("historyLength"),
                      .has_artifacts = args.find<bool>("includeArtifacts").value_or(false)};

  const auto tasks = matches_of(history, addressee, params, *earliest);
  auto token = args.find<std::string>("pageToken").value_or("");
  auto next = token.empty() ? tasks.begin() : tasks.upper_bound(token);
  JsonArray page;
  // A page may be short. Its client has to hold it whole, and one task can weigh megabytes.
  for (std::size_t bytes = 0;
       next != tasks.end() && page.size() < size && bytes < limits::a2a_request_bytes; ++next) {
    bytes += to_text(page.emplace_back(json_of(history, next->second, detail))).size();
    token = next->first;
  }
  return object_of({{"tasks", std::move(page)},
                    {"nextPageToken", next == tasks.end() ? "" : token},
                    {"pageSize", size},
                    {"totalSize", tasks.size()}});
}

}  // namespace meshledger::a2a
