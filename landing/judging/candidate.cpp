#include "landing/judging/candidate.hpp"

#include <algorithm>
#include <set>

#include "landing/judging/message.hpp"
#include "platform/git/checkout.hpp"

namespace meshledger::landing {
namespace {

/// Leaves out those whose commits another's has, as a task has those of its dependencies.
std::vector<Contribution> independent_among(std::vector<Contribution> authors,
                                            const git::Git& git) {
  if (authors.size() < 2) return authors;
  git::Git::Words command{"merge-base", "--independent"};
  for (const auto& author : authors) command.push_back(author.commit);
  const auto tips = git::lines_in(git(command));
  std::set left(tips.begin(), tips.end());
  std::erase_if(authors,
                [&](const Contribution& author) { return left.erase(author.commit) == 0; });
  return authors;
}

bool is_merge(const CommitWriter::Original& commit) { return commit.parents.size() != 1; }

}  // namespace

std::variant<git::CommitId, Conflict> CandidateBuilder::source_for(const git::CommitId& tip) const {
  if (terms.commit) return *terms.commit;
  const auto parts = independent_among(authors, writer.git());
  if (parts.size() == 1) return parts.front().commit;
  auto whole = tip;
  for (const auto& [agent, commit] : parts) {
    const auto [tree, conflicts] = writer.merge(whole, commit);
    if (!conflicts.empty()) return Conflict{.files = conflicts, .author = agent, .other = whole};
    whole = writer.scratch_commit(
        tree, {whole, commit}, fmt::format("Merge the work of agent {}", short_form(agent.str())),
        terms.time);
  }
  return whole;
}

std::variant<Candidate, Conflict, NothingNew> CandidateBuilder::build(
    const mesh::History& history, const git::CommitId& tip, const git::CommitId& source) const {
  const auto [tree, conflicts] = writer.merge(tip, source);
  if (!conflicts.empty()) {
    const auto parts = independent_among(authors, writer.git());
    return Conflict{.files = conflicts,
                    .author = parts.empty() ? std::nullopt : std::optional{parts.back().agent},
                    .other = tip};
  }
  if (tree == writer.tree_of(tip)) return NothingNew{};

  const auto commits = writer.commits_between(tip, source);
  if (strategy == settings::Strategy::rebase && !terms.message &&
      std::ranges::none_of(commits, is_merge)) {
    if (auto result = rebase(tip, commits))
      return Candidate{.source = source, .result = *std::move(result)};
  }
  const bool is_squash = strategy != settings::Strategy::merge;
  const auto message = finished(message_of_change(history, terms, commits), authors, commits,
                                is_squash ? co_authors_of(commits) : git::Git::Words{});
  if (!is_squash)
    return Candidate{.source = source, .result = writer.commit(tree, {tip, source}, message, {})};

  auto author = commits.front().author;
  author.date.clear();
  return Candidate{.source = source, .result = writer.commit(tree, {tip}, message, author)};
}

std::optional<git::CommitId> CandidateBuilder::rebase(const git::CommitId& tip,
                                                      Originals commits) const {
  // The trees come first, so that the user signs no commit in vain.
  std::vector trees{writer.tree_of(tip)};
  for (const auto& commit : commits) {
    auto [tree, conflicts] = writer.pick(trees.back(), commit);
    if (!conflicts.empty()) return std::nullopt;
    trees.push_back(std::move(tree));
  }
  auto result = tip;
  for (std::size_t index = 0; index < commits.size(); ++index) {
    if (trees[index + 1] == trees[index]) continue;
    const auto& commit = commits[index];
    // A worker with a shell may have committed under the user's name.
    const auto named = is_agents(commit) ? std::span<const Contribution>{} : authors;
    result = writer.commit(trees[index + 1], {result},
                           finished(commit.message, named, commits.subspan(index, 1), {}),
                           commit.author);
  }
  return result == tip ? std::nullopt : std::optional{result};
}

std::string CandidateBuilder::finished(const std::string& message,
                                       std::span<const Contribution> named, Originals commits,
                                       const git::Git::Words& credits) const {
  auto trailers = trailers_for(terms, named, commits);
  const bool is_agents_text =
      terms.message ? terms.assurance == Assurance::authenticated : trailers.size() > 1;
  trailers.insert(trailers.begin(), credits.begin(), credits.end());
  if (signs_off) trailers.push_back("Signed-off-by: " + writer.committer());
  return with_trailers(message, trailers, is_agents_text);
}

}  // namespace meshledger::landing
