#include "inspect/attribution/commit_notes.hpp"

#include <array>
#include <sstream>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "platform/git/checkout.hpp"
#include "schema/names.hpp"

namespace meshledger::inspect {
namespace {

/// By the addresses under which coding agents sign.
bool is_agents_signature(std::string_view signature) {
  constexpr std::array<std::string_view, 9> marks{agent_mail_domain,
                                                  "noreply@anthropic.com",
                                                  "noreply@openai.com",
                                                  "codex@openai.com",
                                                  "@opencode.ai",
                                                  "cursoragent@",
                                                  "@aider.chat",
                                                  "copilot",
                                                  "[bot]"};
  return std::ranges::any_of(marks, [&](auto mark) { return boost::icontains(signature, mark); });
}

std::optional<std::string> agent_named_in(const CommitNote& note, std::istream& trailers) {
  if (is_agents_signature(note.author + note.address)) return note.author;
  for (std::string line; std::getline(trailers, line);) {
    if (boost::istarts_with(line, "Meshledger-Agent:") ||
        boost::istarts_with(line, "Assisted-by:") ||
        (boost::istarts_with(line, "Co-authored-by:") && is_agents_signature(line)))
      return boost::trim_copy(line.substr(line.find(':') + 1));
  }
  return std::nullopt;
}

CommitNote note_in(const std::string& entry) {
  std::istringstream fields{entry};
  const auto next = [&fields] {
    std::string line;
    std::getline(fields, line);
    return line;
  };
  const auto next_time = [&next] {
    return Time{std::chrono::seconds{from_decimal<std::uint32_t>(next()).value_or(0)}};
  };
  CommitNote note{{.id = next(),
                   .tree = next(),
                   .parents = git::lines_in(boost::replace_all_copy(next(), " ", "\n")),
                   .time = next_time(),
                   .author = next(),
                   .subject = next()},
                  next(),
                  next_time()};
  note.named_agent = agent_named_in(note, fields);
  return note;
}

}  // namespace

void CommitNotes::load(const git::CommitIds& commits) {
  std::set<git::CommitId> unread(commits.begin(), commits.end());
  std::erase_if(unread, [this](const auto& commit) { return notes_.contains(commit); });
  if (unread.empty()) return;
  for (const auto& entry :
       git_.reading(fmt::format("{}\n", fmt::join(unread, "\n")))
           .paths({"log", "--stdin", "--no-walk", "--no-notes", "-z",
                   "--format=%H%n%T%n%P%n%ct%n%an%n%s%n%ae%n%at%n%(trailers:only,unfold)"})) {
    auto note = note_in(entry);
    notes_.try_emplace(note.id, note);
  }
}

const CommitNote& CommitNotes::operator[](const git::CommitId& commit) {
  load({commit});
  return notes_.at(commit);
}

bool CommitNotes::is_local(const std::string& address) {
  if (local_addresses_) return local_addresses_->contains(address);
  // A reflog entry has the address of whoever moved HEAD here.
  const auto movers = git::lines_in(
      git_({"log", "--walk-reflogs", "--max-count=1000", "--format=%ge", "HEAD", "--"}));
  auto& addresses = local_addresses_.emplace(movers.begin(), movers.end());
  if (const auto configured = git_.ask({"config", "user.email"})) addresses.insert(*configured);
  return addresses.contains(address);
}

}  // namespace meshledger::inspect
