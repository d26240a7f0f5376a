#include "workers/sessions/transcript_usage.hpp"

#include <fstream>
#include <sstream>

#include "platform/formats/json/json.hpp"
#include "schema/usage.hpp"

namespace meshledger::workers {
namespace {

/// One request to a model. Both hosts may write it several times, with the same `key`.
struct ModelRequest {
  std::string key{};
  std::string model{};
  Usage usage{};
};

std::uint64_t sum_of_tokens(const Json& usage, std::initializer_list<std::string_view> keys) {
  std::uint64_t sum = 0;
  for (const auto key : keys) sum += unsigned_in(member_of(usage, key)).value_or(0);
  return sum;
}

std::optional<ModelRequest> request_in(const std::string& line) {
  // Most of a transcript is tools' results, which would be slow to parse.
  if (line.find(R"(usage":{)") == std::string::npos) return std::nullopt;
  const auto record = parse_javascript_json(line);
  if (!record) return std::nullopt;
  if (member_of(*record, "type") == "assistant") {
    const auto& message = member_of(*record, "message");
    const auto& usage = member_of(message, "usage");
    return ModelRequest{
        .key = to_text(member_of(message, "id")),
        .model = std::string{text_in(member_of(message, "model"))},
        .usage = {.input_tokens = sum_of_tokens(usage, {"input_tokens", "cache_read_input_tokens",
                                                        "cache_creation_input_tokens"}),
                  .output_tokens = sum_of_tokens(usage, {"output_tokens"})}};
  }
  const auto& counts = member_at(*record, {"payload", "info"});
  const auto& usage = member_of(counts, "last_token_usage");
  if (!usage.is_object()) return std::nullopt;
  return ModelRequest{.key = to_text(member_of(counts, "total_token_usage")),
                      .usage = {.input_tokens = sum_of_tokens(usage, {"input_tokens"}),
                                .output_tokens = sum_of_tokens(usage, {"output_tokens"})}};
}

/// What `request` adds to the one that was counted last, and which it then replaces.
Usage count_request(const ModelRequest& request, ModelRequest& last) {
  if (request.key != last.key) last = {.key = request.key};
  const auto raise = [](std::uint64_t& counted, std::uint64_t now) {
    return now > counted ? now - std::exchange(counted, now) : 0;
  };
  return {.input_tokens = raise(last.usage.input_tokens, request.usage.input_tokens),
          .output_tokens = raise(last.usage.output_tokens, request.usage.output_tokens)};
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
  std::ifstream lines{transcript};
  lines.seekg(offset);
  // A last line without its newline is still being written.
  for (std::string line; std::getline(lines, line) && !lines.eof();
       offset += std::ssize(line) + 1) {
    const auto request = request_in(line);
    if (!request) continue;
    if (const auto more = count_request(*request, last); more != Usage{})
      by_model[request->model] = by_model[request->model] + more;
  }
  write_file(bookmark, fmt::format("{} {} {} {}", offset, last.usage.input_tokens,
                                   last.usage.output_tokens, last.key));
  return by_model;
}

void skip_past_usage(const Path& transcript, const Path& bookmark) {
  if (!exists(bookmark) && is_regular_file(transcript))
    write_file(bookmark, fmt::to_string(file_size(transcript)));
}

}  // namespace meshledger::workers
