#include "bridges/listener/tokens.hpp"

#include <algorithm>

#include <fcntl.h>
#include <openssl/crypto.h>

#include "mesh/messages/signatures.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/http/url.hpp"
#include "settings/settings.hpp"

namespace meshledger::bridges {
namespace {

using Seed = SecretKey::Seed;

constexpr std::string_view ticket_prefix = "mls_";

Seed seed_of(std::string_view token) { return {sha256({"meshledger http token\n", token}).octets}; }

std::string token_in(const Path& file) {
  const FileLock one_maker{Descriptor::open(file, O_RDONLY | O_CREAT), FileLock::Mode::exclusive};
  permissions(file, std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
  auto token = trimmed(read_whole_file(file, limits::note_bytes));
  if (!is_visible_ascii(token)) {
    throw std::invalid_argument{file.string() +
                                " must hold one token, in ASCII; delete it to have a new one made"};
  }
  if (token.empty()) {
    token = "mlh_" + Seed::random().hex();
    write_file(file, token + '\n');
    flush(file);
  }
  return token;
}

std::string target_of(const mcp::Subscription& stream) {
  if (stream.inbox) return fmt::format("/inbox/{}/stream?", http::encoded(stream.inbox->str()));
  if (stream.fleet)
    return fmt::format("/events/stream?fleet_id={}&", http::encoded(stream.fleet->str()));
  return "/events/stream?";
}

std::string ticket_for(std::string_view scope, const SecretKey& signer) {
  return fmt::format("{}{}{}", ticket_prefix, signer.public_key().hex(), signer.sign(scope).hex());
}

/// Whoever holds a ticket can work this out, and nobody else.
SecretKey delegate_of(const Signature& ticket) {
  return SecretKey{Seed{sha256({"meshledger ticket key\n", ticket.view()}).octets}};
}

std::string inbox_ticket_for(std::string_view scope, const SecretKey& agent) {
  const auto delegate = delegate_of(agent.sign(scope)).public_key();
  return ticket_for(scope, agent) + mesh::delegation_to(delegate, agent).signature.hex();
}

/// `delegation` is the end of the ticket, in hex.
std::optional<mesh::MailKey> delegated_key(const mesh::Caller& agent, const Signature& ticket,
                                           std::string_view delegation) {
  const auto signature = Signature::of_hex(delegation);
  if (!signature || !agent.key) return std::nullopt;
  const auto secret = delegate_of(ticket);
  const auto key = secret.public_key();
  const Seal seal{.key = *agent.key, .signature = *signature};
  if (!mesh::is_delegation_to(key, seal)) return std::nullopt;
  return mesh::MailKey{.agent = agent.actor.id, .secret = secret, .key = key, .delegation = seal};
}

Refusal wrong_token() {
  return refuse(Refusal::bad_token, "the token is not valid for this route");
}

}  // namespace

Tokens::Tokens(const eventlog::Log& log, const Environment& environment) : log_{&log} {
  for (const auto& setting : {settings::http_token, settings::older_http_token}) {
    if (const auto token = setting.find(environment)) {
      source_ = setting.name_in(environment);
      seed_ = seed_of(*token);
      return;
    }
  }
  source_ = file_in(log.folder()).string();
  seed_ = seed_of(token_in(source_));
}

std::string Tokens::scope_of(const mcp::Subscription& stream) {
  return "meshledger stream ticket\n" + target_of(stream);
}

std::string Tokens::operators_ticket(std::string_view scope) const {
  return ticket_for(scope, SecretKey{seed_});
}

Outcome<Principal> Tokens::identify(std::string_view secret,
                                    const std::vector<std::string>& scopes) const {
  if (CRYPTO_memcmp(seed_of(secret).octets.data(), seed_.octets.data(), Seed::size) == 0)
    return Principal{.caller = {.actor = Actor::the_operator()}};
  if (secret.starts_with(ticket_prefix))
    return holder_of(secret.substr(ticket_prefix.size()), scopes);
  const auto key = SecretKey::from_token(secret);
  if (!key) return wrong_token();
  const auto caller = mesh::identify(mesh::History{log_->read()}, key->public_key());
  if (!caller) return caller.refusal();
  return Principal{
      .caller = *caller, .token = std::string{secret}, .mail_key = mesh::MailKey::of(*caller, key)};
}

Outcome<Principal> Tokens::holder_of(std::string_view ticket,
                                     const std::vector<std::string>& scopes) const {
  const auto take = [&ticket](std::size_t bytes) {
    const auto digits = ticket.substr(0, 2 * bytes);
    ticket.remove_prefix(digits.size());
    return digits;
  };
  const auto key = PublicKey::of_hex(take(PublicKey::size));
  const auto signature = Signature::of_hex(take(Signature::size));
  if (!key || !signature) return wrong_token();
  const auto scope = std::ranges::find_if(
      scopes, [&signer = *key, &signed_as = *signature](const std::string& each) {
        return is_signed_by(signer, each, signed_as);
      });
  if (scope == scopes.end()) return wrong_token();
  const bool is_operators = key == SecretKey{seed_}.public_key();
  const auto caller =
      mesh::identify(mesh::History{log_->read()}, is_operators ? std::nullopt : key);
  if (!caller) return caller.refusal();
  const auto mail_key = delegated_key(*caller, *signature, ticket);
  if (!mail_key && !ticket.empty()) return wrong_token();
  return Principal{.caller = *caller, .ticket_scope = *scope, .mail_key = mail_key};
}

mcp::StreamLocator Tokens::locator_at(std::string base) const {
  return [base = std::move(base), operators = SecretKey{seed_}](
             const mcp::Subscription& stream, const std::optional<SecretKey>& secret) {
    const auto scope = scope_of(stream);
    return fmt::format("{}{}token={}", base, target_of(stream),
                       secret && stream.inbox ? inbox_ticket_for(scope, *secret)
                                              : ticket_for(scope, secret.value_or(operators)));
  };
}

}  // namespace meshledger::bridges
