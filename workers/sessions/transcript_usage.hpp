#pragma once

#include <map>
#include <string>

#include "platform/os/file.hpp"
#include "schema/events/fleets.hpp"

/// Claude Code and Codex tell a hook no usage, but name the transcript in which they keep it.
/// `bookmark` is a file of ours that says how much of a transcript has been counted.
namespace meshledger::workers {

/// What has been added since the bookmark, by model. The name is empty where the host gives none.
std::map<std::string, Usage> read_new_usage(const Path& transcript, const Path& bookmark);

/// Leaves out all that the transcript holds so far, unless it has a bookmark already. A resumed or
/// forked session begins with turns that were paid for before.
void skip_past_usage(const Path& transcript, const Path& bookmark);

}  // namespace meshledger::workers
