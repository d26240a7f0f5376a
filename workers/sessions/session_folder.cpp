#include "workers/sessions/session_folder.hpp"

#include <array>

#include <fcntl.h>

#include "platform/crypto/digest.hpp"

namespace meshledger::workers {
namespace {

/// Each host sets its own for the commands that it runs. In OpenCode 1, our plugin does.
constexpr std::array session_variables{"CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID",
                                       "OPENCODE_SESSION_ID"};

/// A host's ids may hold any character.
std::string file_name_for(std::string_view id) { return to_hex(sha256({id}).view().substr(0, 16)); }

}  // namespace

SessionFolder::SessionFolder(const Path& ledger, const SessionId& session)
    : path_{all_in(ledger) / file_name_for(session.str())} {}

FileLock SessionFolder::lock() const {
  create_private_folder(path_.parent_path());
  create_private_folder(path_);
  return {Descriptor::open(path_, O_RDONLY | O_DIRECTORY), FileLock::Mode::exclusive};
}

std::optional<SecretKey> SessionFolder::secret() const {
  return SecretKey::from_token(content_if_any(token()));
}

void SessionFolder::keep(const SecretKey& secret) const {
  if (content_if_any(token()) != secret.token()) replace_file(token(), secret.token());
}

void SessionFolder::link_to(const SessionFolder& parent) const {
  std::error_code is_linked;
  create_directory_symlink(parent.path_.filename(), path_, is_linked);
}

Path SessionFolder::look_before(std::string_view call) const {
  return path_ / ("look-" + file_name_for(call));
}

Path SessionFolder::bookmark_in(const Path& transcript) const {
  return path_ / ("bookmark-" + file_name_for(transcript.native()));
}

void SessionFolder::close() const {
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator{path_, absent}) {
    if (entry.path() != token()) remove_all(entry.path(), absent);
  }
}

std::optional<SessionId> session_in(const Environment& environment, const Path& ledger) {
  std::optional<SessionId> innermost;
  auto latest = std::filesystem::file_time_type::min();
  for (const auto* variable : session_variables) {
    const auto id = environment.find(variable);
    if (!id) continue;
    std::error_code is_closed;
    const auto opened = last_write_time(SessionFolder{ledger, SessionId{*id}}.host(), is_closed);
    if (is_closed || opened < latest) continue;
    innermost.emplace(*id);
    latest = opened;
  }
  return innermost;
}

void leave_session(Environment& environment) {
  for (const auto* variable : session_variables) environment.erase({variable});
}

}  // namespace meshledger::workers
