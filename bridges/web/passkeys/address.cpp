#include "bridges/web/passkeys/address.hpp"

#include "platform/crypto/passkey.hpp"

namespace meshledger::web {
namespace {

Path address_file_in(const Path& ledger) { return ledger / "http-address"; }

}  // namespace

HeldFile announce_page(const Path& ledger, const std::string& base) {
  return {address_file_in(ledger), base};
}

std::optional<std::string> announced_page(const Path& ledger) {
  return HeldFile::read(address_file_in(ledger));
}

Outcome<http::Url> address_for_passkeys(const std::string& base) {
  auto url = http::Url::parse(base);
  if (url && (url->host == "127.0.0.1" || url->host == "::1")) url->host = "localhost";
  if (url && passkey::relying_party_of(url->origin())) return *url;
  return refuse(Refusal::not_allowed,
                "the page is served at {}, and browsers allow passkeys only on localhost, or over "
                "HTTPS under a name that is no IP address; start `meshledger serve` on 127.0.0.1, "
                "or with --public-url https://NAME",
                base);
}

}  // namespace meshledger::web
