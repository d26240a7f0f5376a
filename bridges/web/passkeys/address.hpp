#pragma once

#include <optional>
#include <string>

#include "bridges/web/passkeys/held_file.hpp"
#include "mesh/core/decision.hpp"
#include "platform/http/url.hpp"

/// A passkey works only at the origin where it was made. So it is made on the page that is served
/// already, if there is one.
namespace meshledger::web {

/// Says where the ledger's page is served, for as long as the result lasts.
HeldFile announce_page(const Path& ledger, const std::string& base);
/// The base of the last listener to say so, if that still runs.
std::optional<std::string> announced_page(const Path& ledger);

/// Where a browser opens the page at `base` to use a passkey. WebAuthn takes no IP address as a
/// relying party, so a loopback address becomes `localhost`. Refuses a base that has no such URL.
Outcome<http::Url> address_for_passkeys(const std::string& base);

}  // namespace meshledger::web
