#include "bridges/web/passkeys/invitation.hpp"

#include <stdexcept>

#include "approvals/policy/policy.hpp"
#include "platform/crypto/passkey.hpp"

namespace meshledger::web {
namespace {

Path invitation_path(const Path& ledger, const SecretKey& secret) {
  return ledger / ("invitation-" + secret.public_key().hex());
}

/// It holds a signature by the link's secret, and then the passkey that this is on.
Path answer_path(Path invitation) { return invitation += ".answer"; }

/// An invitation that is still open, as a listener finds it.
struct OpenInvitation {
  SecretKey secret;
  Path path;
  AgentId name;
  std::string origin;

  static Outcome<OpenInvitation> find(const Path& ledger, std::string_view digits) {
    const auto gone = refuse(Refusal::not_found,
                             "this link has been used, or its command has ended; for a new one, "
                             "run `meshledger approver add NAME --passkey`");
    const auto seed = SecretKey::Seed::of_hex(digits);
    if (!seed) return gone;
    const SecretKey key{*seed};
    const auto file = invitation_path(ledger, key);
    const auto terms = parse_json(HeldFile::read(file).value_or(""));
    if (!terms || exists(answer_path(file))) return gone;
    return OpenInvitation{.secret = key,
                          .path = file,
                          .name = AgentId{std::string{text_in(member_of(*terms, "name"))}},
                          .origin = std::string{text_in(member_of(*terms, "origin"))}};
  }

  std::string statement() const {
    return fmt::format("meshledger invitation\n{}\n", secret.public_key().hex());
  }
};

std::optional<Signer> passkey_in(const Json& request, const OpenInvitation& invitation) {
  const auto bytes_of = [&request](std::string_view key) {
    return from_base64(text_in(member_of(request, key))).value_or("");
  };
  const passkey::Registration made{.authenticator_data = bytes_of("authenticator_data"),
                                   .client_data = bytes_of("client_data"),
                                   .public_key = bytes_of("public_key")};
  const auto credential = made.credential(invitation.origin, invitation.statement());
  return credential ? credential->signer() : std::nullopt;
}

}  // namespace

Invitation::Invitation(const Path& ledger, const AgentId& name, http::Url page)
    : page_{std::move(page)},
      path_{invitation_path(ledger, SecretKey{seed_})},
      file_{path_, to_text(object_of({{"name", name}, {"origin", page_.origin()}}))} {}

Invitation::~Invitation() {
  std::error_code ignored;
  remove(path_, ignored);
  remove(answer_path(path_), ignored);
}

std::string Invitation::link() const {
  // A browser sends no fragment, so no proxy's log gets the secret.
  return fmt::format("{}{}/#/passkey/{}", page_.origin(), page_.path, seed_.hex());
}

std::optional<Signer> Invitation::answer() const {
  const auto file = answer_path(path_);
  if (!exists(file)) return std::nullopt;
  const auto bytes = read_file(file, Signature::size + passkey::most_key_bytes);
  const auto signature = Signature::from(bytes.substr(0, Signature::size));
  const auto key = signature ? bytes.substr(Signature::size) : "";
  if (!signature || !is_signed_by(SecretKey{seed_}.public_key(), key, *signature)) {
    throw std::runtime_error{
        "an answer did not come through the link, but from a program that wrote it into the "
        "ledger's folder, so nothing was enrolled; stop your agents, and run the command again"};
  }
  return Signer::from(key);
}

Outcome<bridges::Principal> invited_by(const Path& ledger, std::string_view secret) {
  const auto invitation = OpenInvitation::find(ledger, secret);
  if (!invitation) return invitation.refusal();
  return bridges::Principal{.caller = {.actor = {}, .key = invitation->secret.public_key()},
                            .token = std::string{secret}};
}

mcp::Answer read_invitation(const Path& ledger, const bridges::Principal& guest) {
  const auto invitation = OpenInvitation::find(ledger, guest.token.value_or(""));
  if (!invitation) return invitation.refusal();
  return object_of(
      {{"name", invitation->name},
       {"origin", invitation->origin},
       {"challenge", to_base64(passkey::challenge_for(invitation->statement()).view())}});
}

mcp::Answer answer_invitation(const Path& ledger, const bridges::Principal& guest,
                              const Json& request) {
  const auto invitation = OpenInvitation::find(ledger, guest.token.value_or(""));
  if (!invitation) return invitation.refusal();
  const auto key = passkey_in(request, *invitation);
  if (!key) {
    return refuse(Refusal::invalid_argument,
                  "that is no passkey for {} that verifies its user and signs with ES256, Ed25519 "
                  "or RS256; try another device",
                  invitation->origin);
  }
  const TemporaryFolder scratch{ledger};
  const auto whole = scratch.path() / "answer";
  write_file(whole, fmt::format("{}{}", invitation->secret.sign(key->view()).view(), key->view()));
  // Unlike a rename, this fails for the second of two listeners that are answered at once.
  create_hard_link(whole, answer_path(invitation->path));
  return object_of(
      {{"entry", approvals::ApprovalPolicy::entry_for({.name = invitation->name, .key = *key})}});
}

}  // namespace meshledger::web
