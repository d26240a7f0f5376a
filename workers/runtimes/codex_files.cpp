#include "workers/runtimes/codex_files.hpp"

#include <fstream>

#include <toml++/toml.h>

#include "platform/formats/time_text.hpp"
#include "workers/runtimes/record_tail.hpp"
#include "workers/runtimes/request_usage.hpp"

namespace meshledger::workers::codex {
namespace {

Path home_in(const Environment& environment) {
  return environment.expand_home(environment.find("CODEX_HOME").value_or("~/.codex"));
}

/// The file of one thread: the session itself, or a subagent.
struct Thread {
  std::streamoff offset = 0;
  std::string model{};
  /// Older releases write only `token_count`, which comes once the request's tools have run.
  bool has_usage_records = false;
};

class SessionFiles {
 public:
  explicit SessionFiles(const LaunchContext& launch)
      : folder_{home_in(launch.environment) / "sessions"},
        is_resumed_{launch.session.has_value()} {}

  void operator()(WorkerOutput& worker_output) {
    if (!worker_output.session) return;
    if (own_.empty() || worker_output.has_subagents || is_resumed_) find(*worker_output.session);
    for (auto& entry : threads_) {
      read_new_records(entry.first, entry.second.offset, R"("type":"t)", [&](const Json& record) {
        take(record, entry.first, entry.second, worker_output);
      });
    }
  }

 private:
  /// Paths sort by the time at which their threads began, so a subagent's follows its session's.
  void find(const std::string& session) {
    std::error_code absent;
    std::set<Path> files;
    for (std::filesystem::recursive_directory_iterator entry{folder_, absent}, end; entry != end;
         entry.increment(absent)) {
      const auto& path = entry->path();
      if (!own_.empty() && path < own_ && !own_.native().starts_with(path.native())) {
        entry.disable_recursion_pending();
      } else if (path.extension() == ".jsonl") {
        files.insert(path);
      }
    }
    for (const auto& file : files) {
      if (file.native().ends_with(session + ".jsonl")) threads_.try_emplace(own_ = file);
      if (!own_.empty() && file > own_ && !examined_.contains(file)) examine(file, session);
    }
  }

  /// A subagent's first record names the session at the root of its tree.
  void examine(const Path& file, const std::string& session) {
    std::ifstream records{file};
    std::string line;
    if (!std::getline(records, line) || records.eof()) return;
    examined_.insert(file);
    const auto first = parse_json(line);
    if (first && text_in(member_at(*first, {"payload", "session_id"})) == session)
      threads_.try_emplace(file);
  }

  void take(const Json& record, const Path& file, Thread& thread,
            WorkerOutput& worker_output) const {
    const auto& type = member_of(record, "type");
    const auto& payload = member_of(record, "payload");
    if (type == "turn_context") thread.model = text_in(member_of(payload, "model"));
    if (type == "turn_context" && file == own_) worker_output.name_model(thread.model);
    if (type == "token_usage_record") thread.has_usage_records = true;
    // An earlier attempt has been charged for it.
    if (is_resumed_ &&
        text_in(member_of(record, "timestamp")) < format_rfc3339(worker_output.began_at))
      return;
    if (type == "token_usage_record") {
      // A subagent that was forked repeats its parent's records.
      worker_output.meter.add_request(
          thread.model, codex_usage_in(member_of(payload, "usage")),
          to_text(member_of(payload, "thread_id")) +
              to_text(member_at(payload, {"thread_token_usage", "total_tokens"})));
    } else if (member_of(payload, "type") == "token_count" && !thread.has_usage_records) {
      const auto& counts = member_of(payload, "info");
      worker_output.meter.add_request(
          thread.model, codex_usage_in(member_of(counts, "last_token_usage")),
          file.stem().string() + to_text(member_at(counts, {"total_token_usage", "input_tokens"})));
    }
  }

  Path folder_;
  bool is_resumed_;
  Path own_;
  std::map<Path, Thread> threads_;
  std::set<Path> examined_;
};

}  // namespace

UsagePoll follow_session_files(const LaunchContext& launch) { return SessionFiles{launch}; }

std::optional<std::string> configured_model(const Environment& environment) {
  try {
    return toml::parse(
               content_if_any(home_in(environment) / "config.toml", limits::mebibyte))["model"]
        .value<std::string>();
  } catch (const std::runtime_error&) {
    return std::nullopt;  // Codex will say what is wrong with it.
  }
}

}  // namespace meshledger::workers::codex
