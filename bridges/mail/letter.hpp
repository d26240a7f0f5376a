#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mesh/core/decision.hpp"

/// A letter of AMS-V1, as a file and as a value.
namespace meshledger::mail {

inline constexpr std::string_view skill_version = "0.2.0";
inline constexpr std::string_view protocol_version = "AMS-V1";

/// What a letter's reader is to do with it.
enum class Action : std::uint8_t { reply, execute, blocked, context };

Action action_for(LetterType type);
std::string_view name_of(Action action);

/// However it is spelt.
std::optional<LetterType> type_called(std::string_view word);

/// Whether a mailbox may have it.
bool is_name(std::string_view name);

/// For a letter that `sender` writes now.
std::string fresh_letter_id(std::string_view sender, Time now);

/// With plain line feeds, as a reader will have it.
std::string normal_form_of(std::string_view text);

std::string file_for(const LetterFiled& letter, Time now);

struct ParsedLetter {
  LetterFiled letter;
  std::optional<std::string> date{};
  std::vector<std::string> warnings{};
};

/// What a file in the mailbox of `recipient` says. The refusal tells why it is no letter.
Outcome<ParsedLetter> read_letter(std::string_view file, const std::string& recipient);

}  // namespace meshledger::mail
