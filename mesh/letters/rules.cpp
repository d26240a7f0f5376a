#include "mesh/letters/rules.hpp"

#include <algorithm>

#include "mesh/core/event_indexer.hpp"
#include "mesh/replay/redecide.hpp"

namespace meshledger::mesh {

Decision decide(const RuleContext& context, const FileLetter& command) {
  const auto& letter = command.letter;
  const auto shares_mailbox = [&](const LetterFiled& other) {
    return other.recipient == letter.recipient;
  };
  if (!letter.was_found && context.history.last_that(keys::letters(letter.letter), shares_mailbox))
    return refuse(Refusal::id_taken, "{} has already received a letter with the id {}",
                  letter.recipient, letter.letter);
  return emit(letter);
}

Decision decide(const RuleContext& context, const ReadLetter& command) {
  if (!letter_at(context.history, command.filing))
    return refuse(Refusal::unknown_message, "event {} is not a letter", command.filing.index);
  if (context.history.has(keys::reading(command.filing))) return nothing();
  return emit(LetterRead{command.filing});
}

std::optional<LetterFiled> letter_at(const History& history, Position filing) {
  const auto event = history.event_at(filing);
  const auto* letter = event ? std::get_if<LetterFiled>(&event->body) : nullptr;
  return letter == nullptr ? std::nullopt : std::optional{*letter};
}

std::string label_of(LetterType type) {
  std::string label{name_of(type)};
  std::ranges::replace(label, '_', '-');
  return label;
}

IndexChanges EventIndexer::operator()(const LetterFiled& event) const {
  return {.added = {keys::letters(event.letter)}};
}

IndexChanges EventIndexer::operator()(const LetterRead& event) const {
  return {.added = {keys::reading(event.filing)}};
}

Decision Redecider::operator()(const LetterFiled& event) const {
  return decide(context, FileLetter{event});
}

Decision Redecider::operator()(const LetterRead& event) const {
  return decide(context, ReadLetter{event.filing});
}

}  // namespace meshledger::mesh
