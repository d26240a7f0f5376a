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

void observe(std::string_view agent, std::string_view model, Testimony& testimony) {
  // The banner names no provider.
  const bool is_known =
      !testimony.models.empty() && mesh::is_same_model(testimony.models.back(), model);
  if (testimony.agent && (testimony.agent != agent || !is_known)) {
    testimony.doubt = "OpenCode's log names more than one agent or model";
  }
  testimony.agent = start_of(agent, limits::id_bytes);
  if (is_known && model.size() > testimony.models.back().size()) testimony.models.pop_back();
  if (!is_known || testimony.models.empty()) testimony.name_model(model);
}

/// One is logged for each step. Titles, compaction and subagents have their own, on any model.
void hear_stream(Record record, Testimony& testimony) {
  const auto& session = record["session.id"];
  // Its tool's event comes only once it has finished, which it may never do.
  if (record["mode"] == "subagent") testimony.has_subagents = true;
  if (record["small"] == "true" || record["mode"] == "subagent" || record["agent"] == "compaction")
    return;
  if (record["mode"] == "all" && testimony.agent && testimony.session && !session.empty() &&
      session != testimony.session)
    return;
  for (const auto* field : {"small", "mode", "agent", "providerID", "modelID"}) {
    if (!record[field].empty()) continue;
    testimony.doubt = fmt::format("OpenCode logged a step without a single '{}'", field);
    return;
  }
  observe(record["agent"], record["providerID"] + '/' + record["modelID"], testimony);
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
void hear_prose(const std::string& line, Testimony& testimony) {
  constexpr std::string_view dot = " · ";
  if (const auto middle = line.find(dot); line.starts_with("> ") && middle != std::string::npos) {
    observe(line.substr(2, middle - 2), line.substr(middle + dot.size()), testimony);
    return;
  }
  testimony.remark(line);
  if (mentions(line, {"fallback", "fall back", "falling back"})) {
    testimony.doubt =
        "OpenCode fell back from what was asked: " + start_of(line, limits::remark_bytes);
  } else if (line.starts_with("Error:") || refusal_in(line) != ProviderRefusal::none) {
    if (testimony.complaints.size() < limits::diagnostics)
      testimony.complaints.push_back(start_of(line, limits::remark_bytes));
  }
}

void consult_database(const Environment& environment, Testimony& testimony) {
  const auto file = settings::opencode_database.find(environment);
  const auto provider = settings::opencode_namespace.find(environment);
  if (!file || !provider || !testimony.session) return;
  try {
    sqlite::Database database{*file, sqlite::Database::Mode::read};
    const auto id = database.first<std::string>(
        "SELECT json_extract(data, '$.modelID') FROM message"
        " WHERE session_id = ? AND json_extract(data, '$.role') = 'assistant'"
        " ORDER BY time_created, id",
        *testimony.session);
    if (!id) return;
    const auto model = *provider + '/' + *id;
    if (testimony.models.empty()) testimony.name_model(model);
    if (!mesh::is_same_model(testimony.models.back(), model)) {
      testimony.doubt = fmt::format("OpenCode's log names {}, and its database {}",
                                    testimony.models.back(), model);
    }
  } catch (const sqlite::Error& failure) {
    testimony.warn("SESSION_DB_UNREADABLE", failure.what());
  }
}

}  // namespace

std::string with_namespace(const Environment& environment, const std::string& model) {
  const auto provider = settings::opencode_namespace.find(environment);
  return !provider || model.starts_with(*provider + '/') ? model : *provider + '/' + model;
}

void hear_log(std::string_view line, Testimony& testimony) {
  const auto plain = without_colour(line);
  if (plain.empty()) return;
  auto record = plain.find("level=") == std::string::npos ? Record{} : record_in(plain);
  if (!record.contains("level")) {
    hear_prose(plain, testimony);
  } else if (record["level"] == "INFO" && record["message"] == "stream") {
    hear_stream(std::move(record), testimony);
  } else if (record["level"] == "ERROR") {
    testimony.remark(record.contains("error") ? record["error"] : plain);
  }
}

void weigh_evidence(const Briefing& briefing, Testimony& testimony) {
  consult_database(briefing.environment, testimony);
  for (const auto& line : testimony.complaints) {
    if (!testimony.models.empty() && is_about_another_provider(line, testimony.models.back())) {
      testimony.warn("OTHER_PROVIDER", line);
    } else if (!testimony.failure) {
      testimony.failure = line;
    }
  }
  const auto& wanted = briefing.agent.agent_file;
  if (wanted && testimony.agent != wanted) {
    testimony.doubt = fmt::format("the agent {} was asked for, and OpenCode ran {}", *wanted,
                                  testimony.agent.value_or("one that it did not name"));
  }
}

}  // namespace meshledger::workers::opencode
