#include "bridges/mail/post.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>

#include "mesh/letters/rules.hpp"
#include "schema/limits.hpp"

namespace meshledger::mail {
namespace {

namespace fs = std::filesystem;

void deliver(const Path& draft, const Mailbox& to) {
  move_into(draft, to.arrivals(), draft.stem().concat(".md"));
  flush(to.arrivals());
}

/// Text that has been redacted can no longer differ.
bool may_be(const Text& filed, const Text& read) {
  return !filed.detached() || filed.content() == read.content();
}

std::optional<Position> index_changes_of(const mesh::History& history, const LetterFiled& letter) {
  const auto typed = [](const LetterFiled& each) {
    return std::tuple{each.sender,   each.recipient, each.type,
                      each.reply_to, each.automatic, each.subject.has_value()};
  };
  for (const auto& filed : history.all(mesh::keys::letters(letter.letter), Reading::with_text)) {
    if (typed(filed) == typed(letter) && may_be(filed.body, letter.body) &&
        may_be(filed.subject.value_or(Text{}), letter.subject.value_or(Text{})))
      return filed.position;
  }
  return std::nullopt;
}

/// A reply is never acknowledged, or two mailboxes would go on for ever.
std::optional<LetterFiled> answer_to(const LetterFiled& letter, Time now) {
  const bool is_bounced = letter.type == LetterType::exec_2;
  if (!is_bounced && (letter.type != LetterType::info || letter.reply_to || letter.automatic))
    return std::nullopt;
  return LetterFiled{
      .letter = fresh_letter_id(letter.recipient, now),
      .sender = letter.recipient,
      .recipient = letter.sender,
      .type = LetterType::info,
      .reply_to = letter.letter,
      .automatic = is_bounced ? AutomaticReply::bounce : AutomaticReply::ack,
      .body = Text::salted(is_bounced
                               ? "This was not done. An exec-2 letter is never carried out: your "
                                 "user must confirm the work, and then you can send it as exec-1.\n"
                               : "Received, and kept as context.\n")};
}

}  // namespace

Post::Post(Root root, eventlog::Log& log, const mcp::Credentials& credentials)
    : root_{std::move(root)},
      log_{log},
      caller_{credentials.caller},
      key_{mesh::MailKey::of(caller_, credentials.secret)},
      mark_{'.' + mesh::History{log.read()}.ledger().str()} {}

Outcome<LetterFiled> Post::send(LetterFiled letter) const {
  const auto held = root_.lock();
  finish_drafts();
  if (const auto own = mailbox_called(letter.sender); !own) return own.refusal();
  const auto to = mailbox_called(letter.recipient);
  if (!to) return to.refusal();
  letter.letter = fresh_letter_id(letter.sender, log_.now());
  // What cannot be read back would only be set aside by its reader.
  if (const auto copy = read_letter(file_for(letter, log_.now()), letter.recipient); !copy)
    return refuse(Refusal::invalid_argument, "the letter was not sent: {}", copy.refusal().message);

  const auto draft = write_draft(*to, letter);
  transact(
      [&](eventlog::Batch& batch) { record(batch, mesh::rule_for(mesh::FileLetter{letter})); });
  deliver(draft, *to);
  return letter;
}

std::optional<Refusal> Post::check(const std::string& name,
                                   const std::function<void(const MailCheck&)>& show) const {
  const auto locate = [&] {
    const auto held = root_.lock();
    return mailbox_called(name);
  };
  const auto found = locate();
  if (!found) return found.refusal();
  // Showing may take long, so for that only this mailbox is held, and only against other readers.
  const FileLock reader{Descriptor::open(found->path, O_RDONLY | O_DIRECTORY),
                        FileLock::Mode::exclusive};

  std::optional held{root_.lock()};
  auto mailbox = root_.find(name);
  if (!mailbox || !mailbox->is_open) {
    return refuse(Refusal::not_joined,
                  "the mailbox {0} is closed; `meshledger mail begin {0}` opens it", name);
  }
  finish_drafts();
  const auto round = claim(*mailbox);
  held.reset();
  show(round);

  held = root_.lock();
  mailbox = root_.find(name);
  if (!mailbox) return std::nullopt;
  const auto unread = mailbox->unread();
  for (const auto& file : entries_of(unread)) move_into(file, mailbox->kept(), file.filename());
  fs::remove(unread);
  return std::nullopt;
}

Outcome<Mailbox> Post::mailbox_called(const std::string& name) const {
  if (auto mailbox = root_.find(name)) return *std::move(mailbox);
  std::vector<std::string> names;
  for (const auto& mailbox : root_.mailboxes()) names.push_back(mailbox.name);
  return refuse(Refusal::unknown_recipient,
                "there is no mailbox {}; `meshledger mail begin` opens one. There are: {}", name,
                names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")));
}

void Post::finish_drafts() const {
  // A draft's commit may be in the cluster, and not yet here.
  log_.refresh();
  if (log_.staleness()) return;
  for (const auto& mailbox : root_.mailboxes()) {
    // Its drafts wait until it is mended, and hold up no other mailbox.
    if (!mailbox.is_sound()) continue;
    for (const auto& draft : entries_of(mailbox.path / "tmp")) {
      if (draft.extension() != mark_) continue;
      if (mesh::History{log_.read()}.has(mesh::keys::letters(draft.stem().string()))) {
        deliver(draft, mailbox);
      } else {
        fs::remove(draft);
      }
    }
  }
}

Path Post::write_draft(const Mailbox& to, const LetterFiled& letter) const {
  // Nothing is to be recorded that could not then be delivered.
  if (!to.is_sound()) {
    throw std::runtime_error{fmt::format(
        "tmp and new in {} must be writable folders, not links or files", to.path.string())};
  }
  auto draft = to.drafts() / (letter.letter + mark_);
  write_file(draft, file_for(letter, log_.now()));
  flush(draft);
  flush(to.drafts());
  return draft;
}

MailCheck Post::claim(const Mailbox& mailbox) const {
  const auto unread = mailbox.unread();
  for (const auto& file : entries_of(mailbox.arrivals())) move_into(file, unread, file.filename());
  MailCheck round;
  for (const auto& file : entries_of(unread)) {
    const auto parsed = [&]() -> Outcome<ParsedLetter> {
      try {
        return read_letter(read_plain_file(file, limits::letter_bytes + 1), mailbox.name);
      } catch (const std::runtime_error& failure) {
        return refuse(Refusal::invalid_argument, "{}", failure.what());
      }
    }();
    if (parsed) {
      round.letters.push_back(take(*parsed));
    } else {
      round.warnings.push_back(
          fmt::format("{} is not a valid letter, and was moved to the mailbox's cur folder: {}",
                      file.filename().string(), parsed.refusal().message));
    }
  }
  return round;
}

/// The reading and its answer share one commit, so there is never a second answer.
MailCheck::Arrival Post::take(const ParsedLetter& parsed) const {
  MailCheck::Arrival arrival{parsed};
  std::optional<Answer> answer;
  transact([&](eventlog::Batch& batch) {
    if (answer) fs::remove(answer->draft);
    arrival = {parsed};
    answer = record_reading(batch, arrival);
  });
  if (answer) deliver(answer->draft, answer->to);
  return arrival;
}

std::optional<Post::Answer> Post::record_reading(eventlog::Batch& batch,
                                                 MailCheck::Arrival& arrival) const {
  const auto& letter = arrival.letter;
  auto filing = index_changes_of(mesh::History{batch}, letter);
  if (!filing && mesh::History{batch}.has(mesh::keys::letters(letter.letter)))
    arrival.warnings.emplace_back("the ledger has a different letter with the same id");
  if (!filing)
    filing = record(batch, mesh::rule_for(mesh::FileLetter{letter})).events.front().position;
  if (record(batch, mesh::rule_for(mesh::ReadLetter{*filing})).events.empty()) {
    arrival.warnings.emplace_back("it was read before, so it may have been acted on");
    return std::nullopt;
  }

  const auto answer = answer_to(letter, batch.now());
  auto sender = root_.find(letter.sender);
  if (sender && !sender->is_sound()) sender.reset();
  if (!sender && (answer || letter.type != LetterType::info))
    arrival.warnings.emplace_back(
        "its sender's mailbox is missing or unusable, so it cannot be answered");
  if (!answer || !sender) return std::nullopt;
  const auto draft = write_draft(*sender, *answer);
  record(batch, mesh::rule_for(mesh::FileLetter{*answer}));
  arrival.answer = answer;
  return Answer{.draft = draft, .to = *sender};
}

mesh::Accepted Post::record(eventlog::Batch& batch, const mesh::Rule& rule) const {
  // A watch may outlast its caller's token.
  const auto caller = mesh::identify(mesh::History{batch}, caller_.key);
  auto accepted = caller ? mesh::execute(batch, *caller, rule) : caller.refusal();
  if (!accepted) throw std::runtime_error{accepted.refusal().message};
  return std::move(*accepted);
}

void Post::transact(const eventlog::Decide& decide) const {
  log_.transact([&](eventlog::Batch& batch) {
    decide(batch);
    if (key_) signer_.sign(batch, *key_);
  });
}

}  // namespace meshledger::mail
