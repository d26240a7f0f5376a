#include "landing/judging/message.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "landing/judging/request.hpp"
#include "mesh/revisions/rules.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/checkout.hpp"
#include "schema/limits.hpp"
#include "schema/names.hpp"
#include "workers/secrets/secret_masker.hpp"
#include "workers/worktrees/commit_message.hpp"

namespace meshledger::landing {
namespace {

std::string first_line_of(std::string_view text) {
  const auto whole = trimmed(text);
  return trimmed(whole.substr(0, whole.find('\n')));
}

/// A longer prompt is instructions, and may hold what was never meant for the project's history.
std::optional<std::string> request_as_subject(const mesh::History& history,
                                              const LandingQueued& terms) {
  if (terms.run) return first_line_of(request_of(history, *terms.run));
  if (!terms.agent) return std::nullopt;
  const auto agent = history.known(mesh::keys::agent(*terms.agent), Reading::with_text);
  const auto prompt = trimmed(agent.prompt.content());
  const bool fits =
      is_plain_line(prompt) && characters_of(prompt).size() <= limits::subject_characters;
  return fits && agent.prompt.detached() ? std::optional{prompt} : std::nullopt;
}

/// A worker's last summary describes all of its work, so its earlier ones are left out.
std::vector<std::string> accounts_of(const mesh::History& history,
                                     std::span<const CommitWriter::Original> commits) {
  std::vector<std::string> accounts;
  for (const auto& commit : commits) {
    if (commit.parents.size() > 1) continue;
    const auto ending =
        is_agents(commit) ? mesh::last_ending_of(history, agent_behind(commit), Reading::with_text)
                          : std::nullopt;
    const bool has_summary = ending && ending->status == AgentStatus::complete && ending->summary &&
                             ending->summary->detached();
    accounts.push_back(trimmed(
        has_summary ? start_of(ending->summary->content(), limits::remark_bytes) : commit.message));
  }
  return accounts;
}

bool is_trailer(const std::string& line) {
  const auto colon = line.find(": ");
  return colon != std::string::npos && colon > 0 && line.find(' ') > colon;
}

bool ends_in_trailers(const std::string& message) {
  const auto gap = message.rfind("\n\n");
  return gap != std::string::npos &&
         std::ranges::all_of(git::lines_in(message.substr(gap + 2)), is_trailer);
}

}  // namespace

bool is_agents(const CommitWriter::Original& commit) {
  return commit.author.address.ends_with(agent_mail_domain);
}

AgentId agent_behind(const CommitWriter::Original& commit) {
  return AgentId{commit.author.address.substr(0, commit.author.address.rfind('@'))};
}

std::string message_of_change(const mesh::History& history, const LandingQueued& terms,
                              std::span<const CommitWriter::Original> commits) {
  if (terms.message) return std::string{terms.message->content()};
  std::vector<std::string> paragraphs;
  if (const auto subject = request_as_subject(history, terms); subject && !subject->empty())
    paragraphs.push_back(workers::SecretMasker{}(*subject));
  for (auto& account : accounts_of(history, commits)) {
    if (std::ranges::count(paragraphs, account) == 0) paragraphs.push_back(std::move(account));
  }
  if (paragraphs.empty()) return "Merge " + terms.branch.value_or(terms.commit.value_or("work"));
  return start_of(fmt::to_string(fmt::join(paragraphs, "\n\n")), limits::payload_bytes);
}

std::string request_behind(const mesh::History& history, const LandingQueued& terms,
                           const CommitWriter& writer, const git::CommitId& onto) {
  if (terms.agent) return request_of(history, *terms.agent);
  if (terms.run) return request_of(history, *terms.run);
  return message_of_change(history, terms, writer.commits_between(onto, terms.commit.value_or("")));
}

std::vector<std::string> trailers_for(const LandingQueued& terms,
                                      std::span<const Contribution> authors,
                                      std::span<const CommitWriter::Original> commits) {
  std::set<AgentId> agents;
  for (const auto& author : authors) agents.insert(author.agent);
  for (const auto& commit : commits) {
    if (is_agents(commit) && commit.parents.size() <= 1) agents.insert(agent_behind(commit));
  }
  std::vector<std::string> trailers;
  trailers.reserve(agents.size() + 1);
  for (const auto& agent : agents) trailers.push_back(fmt::format("Meshledger-Agent: {}", agent));
  trailers.push_back(fmt::format("Meshledger-Evidence: landing {}", terms.landing));
  return trailers;
}

std::vector<std::string> co_authors_of(std::span<const CommitWriter::Original> commits) {
  std::vector<std::string> trailers;
  std::set credited{commits.front().author.address};
  for (const auto& commit : commits) {
    const auto& [name, address, date] = commit.author;
    if (!is_agents(commit) && commit.parents.size() <= 1 && credited.insert(address).second)
      trailers.push_back(fmt::format("Co-authored-by: {} <{}>", name, address));
  }
  return trailers;
}

std::string with_trailers(const std::string& message, const std::vector<std::string>& trailers,
                          bool is_agents_text) {
  auto text = workers::commit_message_from(message);
  const auto own =
      is_agents_text || !ends_in_trailers(text) ? git::Git::Words{} : git::lines_in(text);
  if (own.empty()) text += '\n';
  for (const auto& trailer : trailers) {
    if (std::ranges::count(own, trailer) == 0) text += trailer + '\n';
  }
  return text;
}

}  // namespace meshledger::landing
