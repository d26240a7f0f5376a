#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bridges/mail/folders.hpp"
#include "bridges/mail/letter.hpp"
#include "mcp/executor/keyring.hpp"
#include "mesh/core/requests.hpp"
#include "mesh/messages/mail_signer.hpp"

namespace meshledger::mail {

/// What one look into a mailbox found.
struct MailCheck {
  struct Arrival : ParsedLetter {
    /// The acknowledgement or the bounce that was sent for it.
    std::optional<LetterFiled> answer{};
  };

  std::vector<Arrival> letters;
  /// About the files that are no letters.
  std::vector<std::string> warnings;

  bool is_empty() const { return letters.empty() && warnings.empty(); }
};

/// Moves letters, and keeps the ledger in step with the files wherever the process is killed.
///
/// A letter is written to `tmp`, recorded, and only then renamed into `new`. Each command first
/// finishes the drafts that are recorded, and deletes those that are not. A reader claims a letter
/// by renaming it into `cur/.unread`, records it, shows it, and only then moves it up into `cur`.
/// So a letter may be shown twice, and is neither lost nor recorded twice.
class Post {
 public:
  /// `log` must outlive the post.
  Post(Root root, eventlog::Log& log, const mcp::Credentials& credentials);

  /// Gives the letter its id. Both of its mailboxes must be there, open or closed.
  Outcome<LetterFiled> send(LetterFiled letter) const;

  /// Gives `show` what is new, in the order of the files' names. The mailbox must be open.
  std::optional<Refusal> check(const std::string& name,
                               const std::function<void(const MailCheck&)>& show) const;

 private:
  /// One that is written, and is to be delivered once it is committed.
  struct Answer {
    Path draft;
    Mailbox to;
  };

  Outcome<Mailbox> mailbox_called(const std::string& name) const;
  void finish_drafts() const;
  Path write_draft(const Mailbox& to, const LetterFiled& letter) const;
  MailCheck claim(const Mailbox& mailbox) const;
  MailCheck::Arrival take(const ParsedLetter& parsed) const;
  std::optional<Answer> record_reading(eventlog::Batch& batch, MailCheck::Arrival& arrival) const;
  mesh::Accepted record(eventlog::Batch& batch, const mesh::Rule& rule) const;
  /// Like the log's, with an agent's signature on what `decide` records.
  void transact(const eventlog::Decide& decide) const;

  Root root_;
  eventlog::Log& log_;
  mesh::Caller caller_;
  std::optional<mesh::MailKey> key_;
  /// It only remembers its last signature.
  mutable mesh::MailSigner signer_;
  /// The extension of this ledger's drafts, which tells them from those of other programs.
  std::string mark_;
};

}  // namespace meshledger::mail
