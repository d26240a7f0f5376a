#pragma once

#include <string_view>

#include "eventlog/log.hpp"
#include "platform/os/environment.hpp"
#include "settings/project.hpp"

/// What may be recorded of an agent's work, and in what form.
namespace meshledger::workers {

/// The project's file as it lies in the checkout around `directory`. Turning a part of the record
/// off must not wait for a commit. Throws if the file has a mistake.
settings::Project project_around(const Path& directory);

/// The parts that neither the checkout around `directory` nor its main worktree turns off.
settings::Recording recording_in(const Path& directory);

/// The same for this ledger. A cluster would take prompts and commands to other machines.
settings::Recording recording_in(const Path& directory, const eventlog::Log& log);

/// Whether those include edits. A project's file with a mistake turns them off.
bool records_edits_in(const Path& directory);

/// A prompt or a command as the log keeps it: without secrets, and cut to `most_bytes`.
Text recorded_text(std::string_view text, std::size_t most_bytes, const Environment& environment);

}  // namespace meshledger::workers
