#pragma once

#include <string>
#include <string_view>

namespace meshledger::workers {

/// The end of the address that an agent's commits have as their author's, after the agent's id.
inline constexpr std::string_view agent_mail_domain = "@meshledger.invalid";

/// Anyone's text as a commit's message: printable lines, the first of them a subject of at most 72
/// characters. A longer first line is cut at a word, and stands whole in the body.
std::string commit_message_from(std::string_view text);

}  // namespace meshledger::workers
