#include "inspect/corpus/authenticator.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "platform/formats/json/json.hpp"

namespace meshledger::inspect::corpus {

passkey::Credential Authenticator::credential() const {
  // The DER with which RFC 8410 begins each SubjectPublicKeyInfo of Ed25519.
  auto der = from_hex("302a300506032b6570032100").value_or("");
  der += key_.public_key().view();
  return {.origin = std::string{origin}, .id = "corpus", .public_key = der};
}

Signer Authenticator::signer() const { return credential().signer().value_or(Signer{}); }

passkey::Assertion Authenticator::assertion(std::string_view statement, const Json& lies) const {
  constexpr int present_and_verified = 0x05;
  const auto party = string_in(member_of(lies, "relying_party"))
                         .value_or(passkey::relying_party_of(origin).value_or(""));
  std::string data{sha256({party}).view()};
  data += static_cast<char>(integer_in(member_of(lies, "flags")).value_or(present_and_verified));
  data.append(4, '\0');
  std::string asked{statement};
  for (const auto& [words, others] : members_in(member_of(lies, "statement")))
    boost::replace_first(asked, words, text_in(others));
  auto client_data = object_of({{"type", "webauthn.get"},
                                {"challenge", passkey::challenge_text_for(asked)},
                                {"origin", origin},
                                {"crossOrigin", false}});
  for (const auto& [name, value] : members_in(member_of(lies, "client_data")))
    set_member(client_data, name, value);
  passkey::Assertion made{
      .authenticator_data = data, .client_data = to_text(client_data), .signature = ""};
  made.signature = key_.sign(made.signed_bytes()).view();
  return made;
}

AnySignature Authenticator::sign(std::string_view statement, const Json& lies) const {
  return assertion(statement, lies).stored().value_or(AnySignature{});
}

}  // namespace meshledger::inspect::corpus
