#include "approvals/checkpoints/checkpoint_chain.hpp"

#include <map>
#include <span>
#include <sstream>

#include "platform/git/checkout.hpp"

namespace meshledger::approvals {
namespace {

std::optional<SignedHead> signed_head_in(const std::optional<std::string>& note,
                                         const VerifierKey& key) {
  const auto checkpoint = note ? key.try_to_open(*note) : std::nullopt;
  if (!note || !checkpoint) return std::nullopt;
  return SignedHead{.head = checkpoint->head(), .note = *note};
}

/// Newest first.
git::Git::Words commits_of_chain(const git::RefStore& store, const std::string& tip,
                                 const std::optional<std::string>& known) {
  git::Git::Words command{"rev-list", "--topo-order", "--ignore-missing",
                          fmt::format("--max-count={}", chain::commits), tip};
  if (known) command.push_back('^' + *known);
  command.emplace_back("--");
  auto commits = git::lines_in(store.git()(command));
  if (commits.empty()) commits.push_back(tip);
  return commits;
}

/// Calls `visit(index, content)` for that file of each commit, with few in memory at once.
void for_each_file(const git::RefStore& store, const git::Git::Words& commits,
                   std::string_view file, std::size_t most_bytes, const auto& visit) {
  constexpr std::size_t bytes_at_once = 64UL * 1024 * 1024;
  const auto at_once = bytes_at_once / most_bytes;
  for (std::size_t index = 0; index < commits.size();) {
    git::Git::Words names;
    for (const auto& commit : std::span{commits}.subspan(index)) {
      if (names.size() == at_once) break;
      names.push_back(fmt::format("{}:{}", commit, file));
    }
    for (const auto& content : store.read(names, most_bytes)) visit(index++, content);
  }
}

}  // namespace

std::string consistency_line(const eventlog::Snapshot& log, const TreeHead& earlier, Position end) {
  auto line = earlier.text();
  for (const auto& hash : eventlog::consistency_proof(earlier.end.index, end.index, log.subtrees()))
    line += ' ' + to_base64(hash.view());
  return line + '\n';
}

TreeHeads extended_by(const TreeHead& later, std::string_view lines) {
  TreeHeads heads;
  std::istringstream stream{std::string{lines}};
  std::string line;
  for (std::size_t count = 0; count < chain::proofs_per_commit && std::getline(stream, line);
       ++count) {
    std::istringstream words{line};
    const auto earlier = TreeHead::read(words);
    std::vector<Digest> proof;
    for (std::string hash; words >> hash;)
      proof.push_back(Digest::from(from_base64(hash).value_or("")).value_or(Digest{}));
    if (earlier && eventlog::root_after(proof, earlier->root, earlier->end.index,
                                        later.end.index) == later.root)
      heads.insert(*earlier);
  }
  return heads;
}

std::optional<SignedHead> checkpoint_at(const git::RefStore& store, const std::string& commit,
                                        const VerifierKey& key) {
  return signed_head_in(store.read(commit, chain::checkpoint_file, chain::note_bytes), key);
}

std::optional<VerifierKey> key_claimed_at(const git::RefStore& store, const std::string& commit) {
  return VerifierKey::try_to_parse(
      store.read(commit, chain::key_file, chain::note_bytes).value_or(""));
}

CheckpointChain CheckpointChain::read(const git::RefStore& store, const VerifierKey& key,
                                      const std::string& tip,
                                      const std::optional<std::string>& known) {
  struct Link {
    std::string note;
    std::string commit;
  };
  CheckpointChain found;
  // The oldest commit of each checkpoint, so that a copy on top can neither hide nor add work.
  std::map<TreeHead, Link, std::greater<>> links;
  const auto commits = commits_of_chain(store, tip, known);
  for_each_file(store, commits, chain::checkpoint_file, chain::note_bytes,
                [&](std::size_t index, const std::optional<std::string>& note) {
                  if (const auto opened = signed_head_in(note, key)) {
                    links[opened->head] = {.note = opened->note, .commit = commits[index]};
                  } else {
                    found.junk.push_back(commits[index]);
                  }
                });
  if (links.empty()) return found;

  std::vector<SignedHead> longest_first;
  git::Git::Words their_commits;
  for (const auto& [head, link] : links) {
    longest_first.push_back({.head = head, .note = link.note});
    their_commits.push_back(link.commit);
  }
  found.newest = longest_first.front();
  found.history = {longest_first.front().head};
  for_each_file(store, their_commits, chain::consistency_file, chain::consistency_bytes,
                [&](std::size_t index, const std::optional<std::string>& lines) {
                  if (const auto& link = longest_first[index]; found.history.contains(link.head)) {
                    found.history.merge(extended_by(link.head, lines.value_or("")));
                  } else {
                    found.strays.push_back(link);
                  }
                });
  return found;
}

TreeHeads CheckpointChain::all_heads() const {
  auto heads = history;
  for (const auto& stray : strays) heads.insert(stray.head);
  return heads;
}

}  // namespace meshledger::approvals
