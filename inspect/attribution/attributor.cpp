#include "inspect/attribution/attributor.hpp"

#include "inspect/attribution/descendants.hpp"
#include "inspect/attribution/rivals.hpp"
#include "mesh/landing/landing.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/sessions/rules.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/checkout.hpp"
#include "schema/limits.hpp"

namespace meshledger::inspect {
namespace {

using Ground = Author::Ground;

/// Git keeps whole seconds.
constexpr Duration rest_of_second{999};

Time last_moment_of(const CommitNote* commit) {
  return commit == nullptr ? Time::max() : commit->time + rest_of_second;
}

std::optional<AgentId> worker_that_made(const mesh::History& history, const git::CommitId& commit) {
  const auto is_its_own = [&commit](const AttemptEnded& ending) {
    return ending.worktree && ending.worktree->base != commit;
  };
  const auto ending = history.last_that(mesh::keys::endings_at(commit), is_its_own);
  return ending ? std::optional{ending->agent} : std::nullopt;
}

/// Git's blame overlooks more than a fingerprint does, such as a space put into a word.
Author unless_changed(const Author& author, std::string_view text, const IndexedFile& file,
                      std::size_t line) {
  const bool is_changed =
      author.edit != nullptr &&
      mesh::essence_of(without_byte_order_mark(text)) != file.lines().essences.at(line);
  return is_changed ? Author{.ground = Ground::similar_edit} : author;
}

}  // namespace

std::string_view Author::kind() const {
  if (is_agent()) return "agent";
  return is_person() ? "person" : "unknown";
}

Attributor::Attributor(const mesh::History& history, AttributedCheckout checkout)
    : history_{history},
      checkout_{std::move(checkout)},
      git_{checkout_.top, checkout_.environment, run_to_end},
      commits_{git_},
      finder_{history, checkout_.repository} {
  const auto first = history.first_event(mesh::keys::recordings_in(checkout_.repository));
  if (!first) return;
  const auto* edit = std::get_if<FileEdited>(&first->body);
  recording_since_ = (edit == nullptr ? first->time : edit->began_at) - rest_of_second;
}

std::string Attributor::content_of_file(const std::string& path,
                                        const std::optional<git::CommitId>& commit) const {
  const auto file = checkout_.top / path;
  std::optional<std::string> content;
  if (commit) {
    content = git::contents_of(git_, {*commit + ':' + path}, limits::attributed_file_bytes).front();
  } else if (is_regular_file(symlink_status(file))) {
    content = read_file(file, limits::attributed_file_bytes + 1);
  } else if (!exists(symlink_status(file))) {
    throw std::invalid_argument{fmt::format("there is no file {}", path)};
  }
  if (!content || content->size() > limits::attributed_file_bytes ||
      content->find('\0') != std::string::npos) {
    throw std::invalid_argument{fmt::format("{} is not a {}text file of at most {} MiB", path,
                                            commit ? "committed " : "",
                                            limits::attributed_file_bytes / limits::mebibyte)};
  }
  return *std::move(content);
}

std::vector<git::BlamedLine> Attributor::blame(const std::string& path,
                                               const std::optional<git::LineRange>& range,
                                               const std::optional<git::CommitId>& commit,
                                               const std::string& content) const {
  const auto texts = git::lines_in(content);
  if (range && range->last > texts.size()) {
    throw std::invalid_argument{
        fmt::format("{} has no line {}; its last is {}", path, range->last, texts.size())};
  }
  try {
    return git::blame(git_, path, range, commit);
  } catch (const git::GitError&) {
    if (commit || git_.id_of("HEAD:" + path)) throw;
  }
  // Git has no blame for a file that was never added.
  const auto [first, last] = range.value_or(git::LineRange{.first = 1, .last = texts.size()});
  std::vector<git::BlamedLine> lines;
  for (auto number = first; number <= last; ++number)
    lines.push_back(
        {.number = number, .text = texts[number - 1], .old_path = path, .old_number = number});
  return lines;
}

AuthoredLines Attributor::lines_of_file(const std::string& path,
                                        const std::optional<git::LineRange>& range,
                                        const std::optional<git::CommitId>& commit) {
  const auto content = content_of_file(path, commit);
  const auto blamed = blame(path, range, commit, content);
  // The versions of the file in which the lines came, each with the indexes of its lines.
  std::map<std::pair<git::CommitId, std::string>, std::vector<std::size_t>> versions;
  git::CommitIds origins;
  AuthoredLines lines;
  for (const auto& line : blamed) {
    versions[{line.commit.value_or(""), line.old_path}].push_back(lines.size());
    lines.push_back({.path = path, .number = line.number, .text = line.text});
    if (line.commit) origins.push_back(*line.commit);
  }
  commits_.load(origins);

  const auto is_recorded = [&](const git::CommitId& origin) {
    return !origin.empty() && commits_[origin].time >= recording_since_;
  };
  git::Git::Words names;
  for (const auto& entry : versions) {
    const auto& [origin, old_path] = entry.first;
    if (is_recorded(origin)) names.push_back(fmt::format("{}:{}", origin, old_path));
  }
  auto contents = git::contents_of(git_, names, limits::attributed_file_bytes);
  auto next = contents.begin();
  for (const auto& [version, indexes] : versions) {
    const auto& [origin, old_path] = version;
    const auto* note = origin.empty() ? nullptr : &commits_[origin];
    auto old_content = origin.empty() ? content : "";
    if (is_recorded(origin)) old_content = std::move(*next++).value_or("");
    std::vector<std::size_t> numbers;
    for (const auto index : indexes) numbers.push_back(blamed[index].old_number);
    const IndexedFile file{old_content};
    const auto authors = authors_of(note, old_path, file, numbers);
    for (std::size_t place = 0; place < indexes.size(); ++place) {
      auto& line = lines[indexes[place]];
      line.commit = note;
      line.author = unless_changed(authors[place], line.text, file, numbers[place]);
    }
  }
  return lines;
}

AuthoredLines Attributor::lines_added_by(const git::CommitIds& commits) {
  commits_.load(commits);
  AuthoredLines lines;
  for (const auto& file : git::files_grown_by(git_, commits, limits::attributed_file_bytes)) {
    const auto* note = &commits_[file.commit];
    const auto authors = authors_of(note, file.path, IndexedFile{file.content}, file.added);
    for (std::size_t place = 0; place < authors.size(); ++place)
      lines.push_back({.path = file.path,
                       .number = file.added[place],
                       .commit = note,
                       .author = authors[place]});
  }
  return lines;
}

std::vector<Author> Attributor::authors_of(const CommitNote* commit, const std::string& path,
                                           const IndexedFile& file,
                                           const std::vector<std::size_t>& lines) {
  const auto has_file = [&](const std::string& other) {
    if (commit == nullptr) return exists(checkout_.top / other);
    return git_.id_of(commit->id + ':' + other).has_value();
  };
  EditFinder::Candidates candidates;
  // Without its content, a version is too old or too large to be looked into.
  if (std::ranges::max(lines) + 1 < file.lines().size()) {
    candidates = finder_.find({.path = path,
                               .file = file,
                               .lines = lines,
                               .written_by = last_moment_of(commit),
                               .has_file = has_file});
  }
  std::optional<std::set<AgentId>> workers;
  const auto is_behind_commit = [&](const AgentId& agent) {
    if (commit == nullptr || !history_.has(mesh::keys::agent(agent))) return false;
    if (!workers) workers = workers_behind(commit->id);
    return workers->contains(agent);
  };
  std::optional<Author> otherwise;
  std::vector<Author> authors;
  for (const auto line : lines) {
    const auto& rivals = candidates[line];
    if (rivals.empty() && !otherwise) otherwise = author_by_commit(commit, path);
    authors.push_back(rivals.empty() ? otherwise.value_or(Author{})
                                     : author_among(rivals, is_behind_commit));
  }
  return authors;
}

std::set<AgentId> Attributor::workers_behind(const git::CommitId& commit) const {
  std::set<AgentId> workers;
  const Descendants descendants{git_, commit};
  for (const auto& tip : descendants.nearest()) {
    for (const auto& ending : history_.all(mesh::keys::endings_at(tip))) {
      if (ending.worktree && descendants.follow(ending.worktree->base))
        workers.insert(ending.agent);
    }
    for (const auto& move : history_.all(mesh::keys::landings_at(tip))) {
      if (!descendants.follow(move.onto)) continue;
      for (const auto& author : move.authors) workers.insert(author.agent);
    }
  }
  return workers;
}

Author Attributor::author_by_commit(const CommitNote* commit, const std::string& path) {
  if (commit != nullptr) {
    if (commit->parents.size() > 1) return {.ground = Ground::merge};
    // Where the worker's edits are on record, a line that they lack is not its own.
    const auto worker = worker_that_made(history_, commit->id);
    if (worker && !finder_.has_edit_by(*worker, path))
      return {.ground = Ground::workers_commit, .agent = worker};
    if (commit->named_agent) return {.ground = Ground::named_by_commit};
  }
  if ((commit == nullptr ? system_time() : commit->authored_at) < recording_since_)
    return {.ground = Ground::before_recording};
  if (commit != nullptr && !commits_.is_local(commit->address))
    return {.ground = Ground::made_elsewhere};
  if (!checkout_.records_edits || has_missed_edits(commit)) return {.ground = Ground::edits_missed};
  return {.ground = Ground::no_agent_wrote_it};
}

/// While the commit was being written, which is taken to have begun with its parent.
bool Attributor::has_missed_edits(const CommitNote* commit) {
  const auto is_in_time = [until = last_moment_of(commit)](const auto& miss) {
    return miss.time <= until;
  };
  const auto miss = history_.last_that(mesh::keys::missed_edits(checkout_.repository), is_in_time);
  if (!miss) return false;
  const auto parent = commit == nullptr ? git_.id_of("HEAD") : commit->parent();
  if (!parent) return true;
  const auto began = commits_[*parent].authored_at;
  return miss->time >= (commit == nullptr ? began : std::min(began, commit->authored_at));
}

}  // namespace meshledger::inspect
