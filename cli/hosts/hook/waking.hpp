#pragma once

#include <string_view>

#include "cli/hosts/hook/hook_input.hpp"
#include "cli/settings.hpp"

/// Mail wakes an idle session. The wake only says that there is mail: the host then runs its hook
/// for a prompt, which shows the mail as a peer's words.
namespace meshledger::cli::hooks {

/// Keeps track of whether the session waits for its user. `goes_on` is for a turn that the hook has
/// just prolonged.
void note_moment(const workers::SessionFolder& folder, const HookInput& input, bool goes_on);

/// Codex has no hook that runs in the background, so this starts one.
void start_waiter(const Settings& settings, const HookInput& input);

/// Waits until the session is idle and has mail that it has not seen, and wakes it in its host's
/// way. It gives up when the session ends, or if another hook waits already. Returns the exit
/// status.
int wait_and_wake(const Settings& settings, std::string_view host, const HookInput& input);

}  // namespace meshledger::cli::hooks
