#pragma once

#include <string>

#include "mesh/core/identity.hpp"

/// The ledger's record of the letters in file mailboxes.
namespace meshledger::mesh {

struct FileLetter {
  LetterFiled letter;
};

struct ReadLetter {
  Position filing;
};

/// One that we send has an id that its mailbox has not had. One that is found may have any.
Decision decide(const RuleContext& context, const FileLetter& command);

/// Reading it again decides nothing.
Decision decide(const RuleContext& context, const ReadLetter& command);

/// Nothing unless that event filed a letter.
std::optional<LetterFiled> letter_at(const History& history, Position filing);

/// As AMS-V1 writes it.
std::string label_of(LetterType type);

}  // namespace meshledger::mesh
