#pragma once

#include "bridges/mail/post.hpp"

namespace meshledger::mail {

JsonObject json_of(const LetterFiled& letter);
JsonObject json_of(const std::string& mailbox, const MailCheck& round);

/// Safe to print. Each line of a body has a margin, so that it cannot pass for one of ours.
std::string text_of(const MailCheck& round);

}  // namespace meshledger::mail
