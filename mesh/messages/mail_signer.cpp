#include "mesh/messages/mail_signer.hpp"

#include "mesh/core/requests.hpp"
#include "mesh/messages/signatures.hpp"

namespace meshledger::mesh {

std::optional<MailKey> MailKey::of(const Caller& caller, const std::optional<SecretKey>& secret) {
  if (!secret || !caller.key) return std::nullopt;
  return MailKey{.agent = caller.actor.id, .secret = *secret, .key = *caller.key};
}

void MailSigner::sign(eventlog::Batch& batch, const MailKey& key, Position start) {
  const auto position = batch.end();
  MailSigned signature{.agent = key.agent,
                       .first = start,
                       .seal = {.key = key.key, .signature = {}},
                       .delegation = key.delegation};
  auto& first = signature.first;
  while (first < position &&
         !covers(signature, position, batch.event(first, Reading::typed_fields)))
    first = first.next();
  if (first == position) return;

  signature.previous = last_by(key.key, batch);
  signature.seal.signature = key.secret.sign(
      mail_statement(History{batch}.ledger(), signature, position, batch.last_root()));
  record(batch, signature);
  last_.insert_or_assign(std::string{key.key.view()},
                         Made{.position = position, .root = batch.last_root()});
}

/// Its commit may have failed, or lost to another machine's, and something else may lie there now.
std::optional<Position> MailSigner::last_by(const Signer& key, const eventlog::Batch& batch) const {
  const auto found = last_.find(key.view());
  if (found == last_.end()) return std::nullopt;
  const auto& [position, root] = found->second;
  if (position >= batch.start() || batch.root(position.next()) != root) return std::nullopt;
  return position;
}

}  // namespace meshledger::mesh
