#include "inspect/attribution/explanation.hpp"

#include <tuple>

#include "inspect/attribution/agent_context.hpp"
#include "inspect/attribution/commit_evidence.hpp"
#include "mesh/core/scope.hpp"
#include "mesh/messages/people.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/git/repository.hpp"
#include "schema/limits.hpp"

namespace meshledger::inspect {
namespace {

constexpr std::size_t prompt_characters = 4000;
constexpr std::size_t excerpt_characters = 300;

std::string_view observation_by(EditMeans means) {
  if (means == EditMeans::tool) return "its edit tool wrote the line";
  return means == EditMeans::command ? "the line appeared while its shell command ran"
                                     : "the line appeared in its own worktree";
}

/// A clause.
std::string ground_of(const AuthoredLine& line) {
  using enum Author::Ground;
  switch (line.author.ground) {
    case recorded_edit:
      return std::string{observation_by(line.author.edit->means)};
    case workers_commit:
      return "the commit is of its own worktree";
    case no_agent_wrote_it:
      return line.commit == nullptr ? "no recorded agent wrote the line"
                                    : "git names this author, and no recorded agent wrote the line";
    case before_recording:
      return "no agent was being recorded when the line was written";
    case named_by_commit:
      return fmt::format("the commit names {}, but no recorded edit has the line",
                         line.commit->named_agent.value_or(""));
    case copied:
      return "an agent moved, copied or reformatted the line, which may be anybody's text";
    case similar_edit:
      return "an agent wrote such a line, but too little shows that it is this one";
    case several_agents:
      return "the edits of several agents have the line";
    case edits_missed:
      return "some edits of that time were not recorded";
    case made_elsewhere:
      return "the commit's author works in another clone, which is not recorded here";
    case merge:
      break;
  }
  return "the line came with a merge, and no recorded edit has it";
}

/// Who wrote a line, in the fields that `why` and `blame` share.
JsonObject json_of_author(const AuthoredLine& line, const std::optional<AgentContext>& agent) {
  const auto& author = line.author;
  const auto* commit = line.commit;
  const bool is_claimed = author.is_person() || author.ground == Author::Ground::named_by_commit;
  const auto* otherwise = is_claimed ? "claimed" : "none";
  const bool has_prompt = agent && !agent->prompts.empty();
  return object_of(
      {{"commit", commit == nullptr ? Json() : Json(commit->id)},
       {"git_author", commit == nullptr ? Json() : Json(commit->author)},
       {"author_kind", author.kind()},
       {"basis", author.is_agent() ? "observed" : otherwise},
       {"agent", agent ? Json(agent->name) : Json()},
       {"agent_id", to_json(author.agent)},
       {"prompt",
        has_prompt ? Json(cut(agent->prompts.front().content(), prompt_characters)) : Json()}});
}

JsonArray mail_seen_by(const Attributor& attributor, const AgentContext& agent) {
  const auto then = attributor.history().before(agent.end);
  const auto scope = mesh::Scope::around(attributor.checkout().repository);
  JsonArray seen;
  for (const auto& sighting :
       then.latest(mesh::keys::sightings_by(agent.agent), limits::explained_messages)) {
    const auto sent = then.known(mesh::keys::message(sighting.message), Reading::with_text);
    if (!scope.covers(then, sent)) continue;
    seen.emplace_back(object_of({{"message_id", sent.message},
                                 {"from", mesh::name_or_role_of(then, sent.sender)},
                                 {"assurance", sent.assurance},
                                 {"payload", cut(sent.payload.content(), excerpt_characters)},
                                 {"seen_at", sighting.time}}));
  }
  return seen;
}

/// The lines that one author wrote for one commit, on one prompt, and that are known in one way.
struct Part {
  std::vector<const AuthoredLine*> lines{};
  /// The line that was written last, by which time its agent had seen the most.
  const AuthoredLine* last = nullptr;
};

/// Looks each edit's agent up once.
class AgentContexts {
 public:
  explicit AgentContexts(const mesh::History& history) : history_{history} {}

  const std::optional<AgentContext>& operator[](const Author& author) {
    auto& context = known_[{author.edit, author.agent}];
    if (!context && author.is_agent()) context = AgentContext::of(history_, author);
    return context;
  }

 private:
  mesh::History history_;
  std::map<std::pair<const Edit*, std::optional<AgentId>>, std::optional<AgentContext>> known_;
};

/// The largest first.
std::vector<Part> parts_of(const AuthoredLines& lines, AgentContexts& agents) {
  std::map<std::tuple<const CommitNote*, std::string, std::optional<AgentId>, std::string>,
           std::size_t>
      places;
  std::vector<Part> parts;
  for (const auto& line : lines) {
    const auto& agent = agents[line.author];
    const auto prompt =
        agent && !agent->prompts.empty() ? agent->prompts.front().digest().hex() : "";
    const auto [entry, is_new] =
        places.try_emplace({line.commit, ground_of(line), line.author.agent, prompt}, parts.size());
    auto& part = is_new ? parts.emplace_back(Part{.last = &line}) : parts[entry->second];
    part.lines.push_back(&line);
    const auto* edit = line.author.edit;
    if (edit != nullptr && edit->position > part.last->author.edit->position) part.last = &line;
  }
  std::ranges::stable_sort(parts, std::greater{},
                           [](const Part& part) { return part.lines.size(); });
  return parts;
}

/// The first few runs of consecutive lines.
JsonArray ranges_of(const Part& part) {
  JsonArray ranges;
  const auto is_break = [](const AuthoredLine* line, const AuthoredLine* next) {
    return next->number != line->number + 1 || next->path != line->path;
  };
  for (auto first = part.lines.begin();
       first < part.lines.end() && ranges.size() < limits::explained_ranges;) {
    const auto last =
        std::min(std::adjacent_find(first, part.lines.end(), is_break), part.lines.end() - 1);
    ranges.emplace_back(object_of(
        {{"path", (*first)->path}, {"first", (*first)->number}, {"last", (*last)->number}}));
    first = last + 1;
  }
  return ranges;
}

class Explainer {
 public:
  explicit Explainer(const Attributor& attributor)
      : attributor_{attributor}, agents_{attributor.history()} {}

  JsonObject explain(const AuthoredLines& lines) {
    const auto parts = parts_of(lines, agents_);
    const auto shown = std::min(parts.size(), limits::explained_parts);
    JsonArray others;
    for (std::size_t place = 1; place < shown; ++place)
      others.emplace_back(json_of_part(parts[place]));
    const auto is_agents = [](const AuthoredLine& line) { return line.author.is_agent(); };
    return object_of({{"others", std::move(others)},
                      {"omitted", parts.size() - shown},
                      {"total_lines", lines.size()},
                      {"agent_lines", std::ranges::count_if(lines, is_agents)}},
                     json_of_part(parts.front()));
  }

  /// For a commit that only deletes, renames or reindents.
  JsonObject explain_bare(const CommitNote& commit) {
    const AuthoredLine none{.path = "", .commit = &commit};
    auto json = json_of_part({.last = &none});
    set_member(json, "reason", "the commit adds no line of text");
    return object_of(
        {{"others", JsonArray{}}, {"omitted", 0}, {"total_lines", 0}, {"agent_lines", 0}},
        std::move(json));
  }

 private:
  JsonObject json_of_part(const Part& part) {
    const auto& line = *part.last;
    const auto& agent = agents_[line.author];
    JsonArray earlier;
    for (std::size_t place = 1; agent && place < agent->prompts.size(); ++place)
      earlier.emplace_back(cut(agent->prompts[place].content(), excerpt_characters));
    const auto* commit = line.commit;
    auto json = object_of({{"earlier_prompts", std::move(earlier)},
                           {"reason", ground_of(line)},
                           {"host", agent ? Json(title_of_host(agent->host)) : Json()},
                           {"model", agent ? to_json(agent->model) : Json()},
                           {"seen", agent ? mail_seen_by(attributor_, *agent) : JsonArray{}},
                           {"subject", commit == nullptr ? Json() : Json(commit->subject)},
                           {"committed_at", commit == nullptr ? Json() : to_json(commit->time)},
                           {"line_count", part.lines.size()},
                           {"ranges", ranges_of(part)}},
                          json_of_author(line, agent));
    if (commit != nullptr && !evidence_.contains(commit))
      evidence_[commit] = evidence_for(attributor_, *commit);
    add_missing_members(json, evidence_[commit]);
    return json;
  }

  const Attributor& attributor_;
  AgentContexts agents_;
  /// A line that is not committed has none.
  std::map<const CommitNote*, JsonObject> evidence_{
      {nullptr,
       object_of({{"landed", Json()}, {"tests", JsonArray{}}, {"approvals", JsonArray{}}})}};
};

std::string path_from_top(const Attributor& attributor, const Viewpoint& viewpoint,
                          const std::string& file) {
  const auto path = git::path_within(attributor.checkout().top, viewpoint.directory / file);
  if (!path || *Path{*path}.begin() == ".git")
    throw std::invalid_argument{fmt::format("{} is outside this repository's files", file)};
  return *path;
}

/// Reads 42, 42-50, or a compiler's 42:7. Nothing if it is not of those forms.
std::optional<git::LineRange> range_in(std::string_view text) {
  const auto mark = std::min(text.find_first_of("-:"), text.size());
  const auto first = from_decimal<std::size_t>(text.substr(0, mark));
  const auto second =
      mark == text.size() ? first : from_decimal<std::size_t>(text.substr(mark + 1));
  if (!first || !second) return std::nullopt;
  const auto last = text.substr(mark).starts_with('-') ? *second : *first;
  if (*first == 0 || last < *first)
    throw std::invalid_argument{
        fmt::format("{} is no range of lines; they count from 1, as in 42 or 42-50", text)};
  return git::LineRange{.first = *first, .last = last};
}

struct FileSubject {
  std::string file;
  std::optional<git::LineRange> range{};
};

/// Without lines, a name is a file's only if there is such a file, and otherwise a commit's.
std::optional<FileSubject> file_subject_in(const Viewpoint& viewpoint, const std::string& subject) {
  if (subject.find('\0') != std::string::npos)
    throw std::invalid_argument{"no file or commit has a NUL in its name"};
  for (auto colon = subject.find(':'); colon != std::string::npos;
       colon = subject.find(':', colon + 1)) {
    if (const auto range = range_in(std::string_view{subject}.substr(colon + 1)))
      return FileSubject{.file = subject.substr(0, colon), .range = range};
  }
  std::error_code absent;
  return is_regular_file(viewpoint.directory / subject, absent)
             ? std::optional{FileSubject{.file = subject}}
             : std::nullopt;
}

git::CommitId commit_called(const AttributedCheckout& checkout, const std::string& subject) try {
  return git::Refs{checkout.top, checkout.environment}.resolve(subject);
} catch (const std::invalid_argument& fault) {
  throw std::invalid_argument{
      fmt::format("{}; give FILE:LINE, FILE:LINE-LINE or a commit", fault.what())};
}

}  // namespace

JsonObject explain(Attributor& attributor, const Viewpoint& viewpoint, const std::string& subject) {
  Explainer explainer{attributor};
  if (const auto named = file_subject_in(viewpoint, subject)) {
    const auto lines = attributor.lines_of_file(path_from_top(attributor, viewpoint, named->file),
                                                named->range, viewpoint.commit);
    if (lines.empty()) throw std::invalid_argument{fmt::format("{} has no lines", named->file)};
    return explainer.explain(lines);
  }
  const auto commit = commit_called(attributor.checkout(), subject);
  const auto lines = attributor.lines_added_by({commit});
  return lines.empty() ? explainer.explain_bare(attributor.commits()[commit])
                       : explainer.explain(lines);
}

std::optional<std::string> file_named_in(const Viewpoint& viewpoint, const std::string& subject) {
  const auto named = file_subject_in(viewpoint, subject);
  return named ? std::optional{named->file} : std::nullopt;
}

JsonObject blame(Attributor& attributor, const Viewpoint& viewpoint, const std::string& file) {
  const auto path = path_from_top(attributor, viewpoint, file);
  AgentContexts agents{attributor.history()};
  JsonArray lines;
  for (const auto& line : attributor.lines_of_file(path, std::nullopt, viewpoint.commit)) {
    auto json = object_of({{"line", line.number}, {"text", line.text}},
                          json_of_author(line, agents[line.author]));
    if (auto& prompt = ensure_member(json, "prompt"); prompt.is_string())
      prompt = cut(as_string(prompt), excerpt_characters);
    lines.emplace_back(std::move(json));
  }
  return object_of({{"path", path}, {"lines", std::move(lines)}});
}

}  // namespace meshledger::inspect
