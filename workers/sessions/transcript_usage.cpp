#include "workers/sessions/transcript_usage.hpp"

#include <sstream>

#include "platform/formats/json/json.hpp"
#include "schema/usage.hpp"
#include "workers/runtimes/record_tail.hpp"
#include "workers/runtimes/request_usage.hpp"

namespace meshledger::workers {
namespace {

/// One request to a model. Both hosts may write it several times, with the same `key`.
struct ModelRequest {
  std::string key{};
  std::string model{};
  Usage usage{};
};

std::optional<ModelRequest> request_in(const Json& record) {
  if (member_of(record, "type") == "assistant") {
    const auto& message = member_of(record, "message");
    return ModelRequest{.key = to_text(member_of(message, "id")),
                        .model = std::string{text_in(member_of(message, "model"))},
                        .usage = claude_usage_in(member_of(message, "usage"))};
  }
  const auto& counts = member_at(record, {"payload", "info"});
  const auto& usage = member_of(counts, "last_token_usage");
  if (!usage.is_object()) return std::nullopt;
  return ModelRequest{.key = to_text(member_of(counts, "total_token_usage")),
                      .usage = codex_usage_in(usage)};
}

/// What `request` adds to the one that was counted last, and which it then replaces.
Usage count_request(const ModelRequest& request, ModelRequest& last) {
  if (request.key != last.key) last = {.key = request.key};
  auto more = request.usage - last.usage;
  // The bookmark does not keep these, and they are counted with the input that they are part of.
  if (more.input_tokens == 0) more.cache_read_tokens = more.cache_write_tokens = std::nullopt;
  last.usage = last.usage + more;
  return more;
}

}  // namespace

std::map<std::string, Usage> read_new_usage(const Path& transcript, const Path& bookmark) {
  std::streamoff offset = 0;
  ModelRequest last;
  std::istringstream mark{content_if_any(bookmark)};
  std::getline(mark >> offset >> last.usage.input_tokens >> last.usage.output_tokens >> std::ws,
               last.key);

  std::map<std::string, Usage> by_model;
  if (!is_regular_file(transcript)) return by_model;
  read_new_records(transcript, offset, R"(usage":{)", [&](const Json& record) {
    const auto request = request_in(record);
    if (!request) return;
    if (const auto more = count_request(*request, last); more != Usage{})
      by_model[request->model] = by_model[request->model] + more;
  });
  write_file(bookmark, fmt::format("{} {} {} {}", offset, last.usage.input_tokens,
                                   last.usage.output_tokens, last.key));
  return by_model;
}

void skip_past_usage(const Path& transcript, const Path& bookmark) {
  if (!exists(bookmark) && is_regular_file(transcript))
    write_file(bookmark, fmt::to_string(file_size(transcript)));
}

}  // namespace meshledger::workers
