#include "workers/runtimes/opencode_evidence.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <map>
#include <sstream>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "platform/formats/unicode.hpp"
#include "platform/sqlite/sqlite.hpp"
#include "schema/limits.hpp"
#include "workers/runtimes/opencode_subagents.hpp"
#include "workers/runtimes/refusals.hpp"

namespace meshledger::workers::opencode {
namespace {

/// A logfmt record. A field that is repeated has no value, as it cannot be trusted.
using Record = std::map<std::string, std::string>;

Record record_in(const std::string& line) {
  Record record;
  std::istringstream fields{line};
  for (std::string key; std::getline(fields >> std::ws, key, '=');) {
    std::string value;
    if (fields.peek() != ' ') fields >> std::quoted(value);
    if (!record.emplace(key, value).second) record[key].clear();
  }
  return record;
}

std::string without_colour(std::string_view line) {
  std::string plain;
  for (auto escape = line.find("\x1b["); escape != std::string_view::npos;
       escape = line.find("\x1b[")) {
    plain += line.substr(0, escape);
    line.remove_prefix(
        std::min(line.find_first_not_of("0123456789;?", escape + 2), line.size() - 1) + 1);
  }
  return boost::trim_copy(plain.append(line));
}

void observe(std::string_view agent, std::string_view model, WorkerOutput& worker_output) {
  // The banner names no provider.
  const bool is_known =
      !worker_output.models.empty() && mesh::is_same_model(worker_output.models.back(), model);
  if (worker_output.agent && (worker_output.agent != agent || !is_known)) {
    worker_output.doubt = "OpenCode's log names more than one agent or model";
  }
  worker_output.agent = start_of(agent, limits::id_bytes);
  if (is_known && model.size() > worker_output.models.back().size())
    worker_output.models.pop_back();
  if (!is_known || worker_output.models.empty()) worker_output.name_model(model);
}

/// One is logged for each step. Titles, compaction and subagents have their own, on any model.
void parse_stream(Record record, WorkerOutput& worker_output) {
  const auto& session = record["session.id"];
  // Its tool's event comes only once it has finished, which it may never do.
  if (record["mode"] == "subagent") worker_output.has_subagents = true;
  if (record["small"] == "true" || record["mode"] == "subagent" || record["agent"] == "compaction")
    return;
  if (record["mode"] == "all" && worker_output.agent && worker_output.session && !session.empty() &&
      session != worker_output.session)
    return;
  for (const auto* field : {"small", "mode", "agent", "providerID", "modelID"}) {
    if (!record[field].empty()) continue;
    worker_output.doubt = fmt::format("OpenCode logged a step without a single '{}'", field);
    return;
  }
  observe(record["agent"], record["providerID"] + '/' + record["modelID"], worker_output);
}

/// Whether a line is about a provider, and not about the model's. Plugins log such troubles.
bool is_about_another_provider(std::string_view line, std::string_view model) {
  using Names = std::array<std::string_view, 2>;
  constexpr std::array providers{Names{"anthropic", "claude"},  Names{"openai", "gpt"},
                                 Names{"google", "gemini"},     Names{"xai", "grok"},
                                 Names{"moonshot", "kimi"},     Names{"minimax", "minimax"},
                                 Names{"deepseek", "deepseek"}, Names{"openrouter", "openrouter"}};
  const auto is_in = [](std::string_view text, const Names& names) {
    return boost::icontains(text, names[0]) || boost::icontains(text, names[1]);
  };
  return std::ranges::any_of(providers, [&](const Names& names) { return is_in(line, names); }) &&
         std::ranges::none_of(providers, [&](const Names& names) {
           return is_in(line, names) && is_in(model, names);
         });
}

/// A line that is no record. Records quote the worker's shell commands, so their words prove
/// nothing.
void parse_prose(const std::string& line, WorkerOutput& worker_output) {
  constexpr std::string_view dot = " · ";
  if (const auto middle = line.find(dot); line.starts_with("> ") && middle != std::string::npos) {
    observe(line.substr(2, middle - 2), line.substr(middle + dot.size()), worker_output);
    return;
  }
  worker_output.remark(line);
  if (mentions(line, {"fallback", "fall back", "falling back"})) {
    worker_output.doubt = "OpenCode fell back from the agent or model that was asked for: " +
                          start_of(line, limits::remark_bytes);
  } else if (line.starts_with("Error:") || refusal_in(line) != ProviderRefusal::none) {
    if (worker_output.complaints.size() < limits::diagnostics)
      worker_output.complaints.push_back(start_of(line, limits::remark_bytes));
  }
}

void consult_database(const LaunchContext& launch, WorkerOutput& worker_output) {
  const auto file = settings::opencode_database.find(launch.environment);
  const auto provider = settings::opencode_namespace.find(launch.environment);
  if (!file || !provider || !worker_output.session) return;
  try {
    sqlite::Database database{*file, sqlite::Database::Mode::read};
    const auto id = database.first<std::string>(
        "SELECT json_extract(data, '$.modelID') FROM message"
        " WHERE session_id = ? AND time_created >= ? AND json_extract(data, '$.role') = 'assistant'"
        " ORDER BY time_created, id",
        *worker_output.session, start_of_rows(launch, worker_output));
    if (!id) return;
    const auto model = *provider + '/' + *id;
    if (worker_output.models.empty()) worker_output.name_model(model);
    if (!mesh::is_same_model(worker_output.models.back(), model)) {
      worker_output.doubt = fmt::format("OpenCode's log names {}, and its database {}",
                                        worker_output.models.back(), model);
    }
  } catch (const sqlite::Error& failure) {
    worker_output.warn("SESSION_DB_UNREADABLE", failure.what());
  }
}

}  // namespace

std::string with_namespace(const Environment& environment, const std::string& model) {
  const auto provider = settings::opencode_namespace.find(environment);
  return !provider || model.starts_with(*provider + '/') ? model : *provider + '/' + model;
}

void parse_log(std::string_view line, WorkerOutput& worker_output) {
  const auto plain = without_colour(line);
  if (plain.empty()) return;
  auto record = plain.find("level=") == std::string::npos ? Record{} : record_in(plain);
  if (!record.contains("level")) {
    parse_prose(plain, worker_output);
  } else if (record["level"] == "INFO" && record["message"] == "stream") {
    parse_stream(std::move(record), worker_output);
  } else if (record["level"] == "ERROR") {
    worker_output.remark(record.contains("error") ? record["error"] : plain);
  }
}

void check_evidence(const LaunchContext& launch, WorkerOutput& worker_output) {
  consult_database(launch, worker_output);
  for (const auto& line : worker_output.complaints) {
    if (!worker_output.models.empty() &&
        is_about_another_provider(line, worker_output.models.back())) {
      worker_output.warn("OTHER_PROVIDER", line);
    } else if (!worker_output.failure) {
      worker_output.failure = line;
    }
  }
  const auto& wanted = launch.agent.agent_file;
  if (wanted && worker_output.agent != wanted) {
    worker_output.doubt = fmt::format("the agent {} was asked for, and OpenCode ran {}", *wanted,
                                      worker_output.agent.value_or("one that it did not name"));
  }
}

}  // namespace meshledger::workers::opencode
