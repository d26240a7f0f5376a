#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "inspect/attribution/commit_notes.hpp"
#include "inspect/attribution/edit_finder.hpp"
#include "platform/git/blame.hpp"

namespace meshledger::inspect {

/// Who wrote a line, and on what ground. A wrong author is worse than none.
struct Author {
  enum class Ground : std::uint8_t {
    // An agent, as observed.
    recorded_edit,
    workers_commit,
    // A person, as git says.
    no_agent_wrote_it,
    // Unknown.
    before_recording,
    named_by_commit,
    copied,
    similar_edit,
    several_agents,
    edits_missed,
    made_elsewhere,
    merge,
  };

  bool is_agent() const { return ground <= Ground::workers_commit; }
  bool is_person() const { return ground == Ground::no_agent_wrote_it; }
  /// agent, person or unknown.
  std::string_view kind() const;

  Ground ground = Ground::before_recording;
  /// Set exactly for an agent.
  std::optional<AgentId> agent{};
  /// Of a recorded edit. It lasts as long as the attributor.
  const Edit* edit = nullptr;
};

struct AuthoredLine {
  std::string path;
  std::size_t number = 0;
  std::string text{};
  /// The commit that brought it. Null if it is not committed. It lasts as long as the attributor.
  const CommitNote* commit = nullptr;
  Author author{};
};

using AuthoredLines = std::vector<AuthoredLine>;

/// A checkout, and what the ledger calls its repository.
struct AttributedCheckout {
  Path top;
  Repository repository;
  Environment environment;
  /// If not, a line that no recorded edit has may still be an agent's.
  bool records_edits = true;
};

/// Tells who wrote lines: git's blame finds the commit, and the recorded edits find the author.
class Attributor {
 public:
  /// The log behind `history` must outlive it.
  Attributor(const mesh::History& history, AttributedCheckout checkout);

  const mesh::History& history() const { return history_; }
  const AttributedCheckout& checkout() const { return checkout_; }
  const git::Git& git() const { return git_; }
  CommitNotes& commits() { return commits_; }
  /// When the first session or edit was recorded in the repository, less the second that git drops.
  Time recording_since() const { return recording_since_; }

  /// Of the file in `commit`, or else as the checkout has it. Throws std::invalid_argument if there
  /// is no such text file, or no such line.
  AuthoredLines lines_of_file(const std::string& path, const std::optional<git::LineRange>& range,
                              const std::optional<git::CommitId>& commit);
  /// The lines that the commits add, without their text.
  AuthoredLines lines_added_by(const git::CommitIds& commits);

 private:
  /// `lines` are numbers in that version of the file.
  std::vector<Author> authors_of(const CommitNote* commit, const std::string& path,
                                 const IndexedFile& file, const std::vector<std::size_t>& lines);
  /// For the lines of the file that no recorded edit accounts for.
  Author author_by_commit(const CommitNote* commit, const std::string& path);
  bool has_missed_edits(const CommitNote* commit);
  /// The workers whose work, or the landing of whose work, brought the commit.
  std::set<AgentId> workers_behind(const git::CommitId& commit) const;
  std::string content_of_file(const std::string& path,
                              const std::optional<git::CommitId>& commit) const;
  std::vector<git::BlamedLine> blame(const std::string& path,
                                     const std::optional<git::LineRange>& range,
                                     const std::optional<git::CommitId>& commit,
                                     const std::string& content) const;

  mesh::History history_;
  AttributedCheckout checkout_;
  git::Git git_;
  CommitNotes commits_;
  EditFinder finder_;
  Time recording_since_ = Time::max();
};

}  // namespace meshledger::inspect
