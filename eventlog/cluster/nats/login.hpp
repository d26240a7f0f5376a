#pragma once

#include "platform/os/file.hpp"
#include "schema/codec/cluster.hpp"

/// A server's URL may hold a password or a token. Such URLs are kept in a private file beside the
/// log, which has them without, so that a copy of the log gives nobody the stream.
namespace meshledger::eventlog {

Path login_file_in(const Path& ledger);

/// The URLs, without any password or token.
std::vector<std::string> without_logins(std::vector<std::string> servers);
bool has_login(const Binding& binding);

/// Writes the ledger's file, or removes it if there is no login. Returns what the log may hold.
Binding set_login_aside(const Path& ledger, Binding binding);
/// What the log holds, with the URLs of the ledger's file if it has one.
Binding with_login(const Path& ledger, Binding binding);

}  // namespace meshledger::eventlog
