#pragma once

#include <string>
#include <string_view>

namespace meshledger::workers {

/// Anyone's text as a commit's message: printable lines, the first of them a subject of at most 72
/// characters. A longer first line is cut at a word, and stands whole in the body.
std::string commit_message_from(std::string_view text);

}  // namespace meshledger::workers
