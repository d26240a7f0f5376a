#include "mcp/executor/keyring.hpp"

#include "schema/limits.hpp"

namespace meshledger::mcp {

const PublicKey& Keyring::public_key_of(const SecretKey& secret) const {
  // By digest, so that the time of the comparison tells nothing of another client's token.
  if (const auto token = sha256({secret.token()}); token != known_token_) {
    known_key_ = secret.public_key();
    known_token_ = token;
  }
  return known_key_;
}

Outcome<Credentials> Keyring::holder_of(const mesh::History& history,
                                        const std::optional<SecretKey>& secret) const {
  if (!secret)
    return refuse(Refusal::bad_token, "the token is malformed; give it exactly as it was issued");
  const auto caller = mesh::identify(history, public_key_of(*secret));
  if (!caller) return caller.refusal();
  if (const auto kind = caller->actor.kind;
      kind == ActorKind::person || kind == ActorKind::machine) {
    return refuse(Refusal::bad_token,
                  "the key of a {} is no token; it signs only through `meshledger approve`",
                  name_of(kind));
  }
  return Credentials{.caller = *caller, .secret = secret};
}

Outcome<Credentials> Keyring::identify(const mesh::History& history,
                                       const std::optional<std::string>& token, Outsider outsider,
                                       const std::optional<SessionId>& session) const {
  if (const auto& given = token ? token : sources_.token)
    return holder_of(history, SecretKey::from_token(*given));

  auto secret = bound_;
  if (const auto folder = secret || sources_.address ? std::nullopt : folder_of(session))
    secret = folder->secret();
  if (sources_.address || secret) {
    auto joined = sources_.address ? at(history, *sources_.address) : holder_of(history, secret);
    if (joined || outsider == Outsider::is_refused) return joined;
  }
  return Credentials{.caller = {.actor = Actor::the_operator()}};
}

std::optional<workers::SessionFolder> Keyring::folder_of(
    const std::optional<SessionId>& session) const {
  const auto found = sources_.find_session ? sources_.find_session(session) : std::nullopt;
  if (!found) return std::nullopt;
  return workers::SessionFolder{working_directory_.ledger(), *found};
}

void Keyring::bind(const SecretKey& secret, const std::optional<SessionId>& session) {
  if (const auto folder = bound_ ? std::nullopt : folder_of(session)) {
    folder->keep(secret);
  } else {
    bound_ = secret;
  }
}

Outcome<Credentials> Keyring::at(const mesh::History& history, const Address& address) const {
  const auto fleet = mesh::fleet_named(history, working_directory_.repository(), address.fleet);
  const auto member = fleet ? mesh::holder_of(history, fleet->fleet, address.name) : std::nullopt;
  if (!member) {
    return refuse(Refusal::not_joined,
                  "MESHLEDGER_AGENT is {}, which is not in its fleet; call join_fleet with the "
                  "fleet {} and the name {}",
                  address.text(), address.fleet, address.name);
  }
  if (!exists(file_of(member->key))) {
    return refuse(
        Refusal::name_taken,
        "MESHLEDGER_AGENT is {}, and that agent's token is not kept here. Call join_fleet "
        "with it, or have the operator free the name with leave_fleet",
        address.text());
  }
  return holder_of(history,
                   SecretKey::from_token(read_file(file_of(member->key), limits::id_bytes)));
}

void Keyring::keep(const SecretKey& secret) const {
  const auto file = file_of(secret.public_key());
  if (!sources_.address || exists(file)) return;
  create_private_folder(file.parent_path());
  const Replacement replacement{file};
  write_file(replacement.path(), secret.token());
  replacement.commit();
  flush(working_directory_.ledger());
}

void Keyring::forget(const PublicKey& key) {
  if (bound_ && bound_->public_key() == key) bound_.reset();
  std::filesystem::remove(file_of(key));
}

}  // namespace meshledger::mcp
