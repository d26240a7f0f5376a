#pragma once

#include "eventlog/log.hpp"

/// How a log becomes a replica.
namespace meshledger::eventlog {

/// How long each step of creating or joining waits. Servers that have just started drop requests,
/// and that passes no sooner because the operator wants writes to fail quickly.
Duration setup_timeout(const Binding& binding);

/// Publishes all of `claimed`, or what an interrupted upload left, and then binds it. From then on
/// it is only to be closed.
void upload(Log& claimed, const Binding& binding, const Progress& progress);

/// Makes a replica in the empty `folder`, of all that the stream has. Returns its end.
Position download(const Path& folder, const Indexer& indexer, const Binding& binding,
                  const Progress& progress);

/// Binds the log in `folder`, which nobody has open, as one that has come to `mark`.
void bind(const Path& folder, const Indexer& indexer, const Binding& binding, const Mark& mark);

/// Gives a replica other servers or credentials, which hold from when it is next opened.
void rebind(Log& replica, const Binding& binding);

}  // namespace meshledger::eventlog
