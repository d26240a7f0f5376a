#include <boost/algorithm/string/replace.hpp>

#include "platform/crypto/ssh/signature.hpp"
#include "platform/crypto/ssh/wire.hpp"
#include "platform/limits.hpp"
#include "platform/os/process.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ssh_ballots.hpp"

namespace meshledger::testing {
namespace {

using namespace std::string_literals;

std::string rsa_key_of(const std::string& exponent, const std::string& modulus) {
  return ssh::wire_strings({"ssh-rsa", exponent, modulus});
}

std::string modulus_of(std::size_t bits) { return '\0' + std::string(bits / 8, '\xFF'); }

TEST_CASE("an SSH signature of each type holds for its own statement and key alone") {
  const auto ballots = ssh_ballots();
  REQUIRE(ballots.size() == 7);
  for (const auto& [key, statement, signature] : ballots) {
    CAPTURE(key.text());
    CHECK(key.has_signed(statement, signature));
    CHECK_FALSE(key.has_signed(statement + '\n', signature));
    CHECK(key.shows_presence(signature) == key.text().starts_with("sk-"));
    CHECK(ssh::claimed_signer_of(signature) == key);
    for (const auto& other : ballots)
      CHECK(other.key.has_signed(statement, signature) == (other.key == key));
  }
}

TEST_CASE("an SSH signature is void once a byte is changed, cut off or added") {
  for (const auto& [key, statement, signature] : ssh_ballots()) {
    const std::string whole{signature.view()};
    std::vector<std::size_t> tolerated;
    for (std::size_t index = 0; index < whole.size(); ++index) {
      auto changed = whole;
      changed[index] = static_cast<char>(changed[index] ^ 1);
      if (ssh::verify(key.view(), statement, changed) || ssh::is_signature(whole.substr(0, index)))
        tolerated.push_back(index);
    }
    CAPTURE(key.text());
    CHECK(tolerated == std::vector<std::size_t>{});
    CHECK_FALSE(ssh::is_signature(whole + '\0'));
  }
}

TEST_CASE("an armoured SSH signature reads the same however it was saved") {
  const auto signature = ssh_ballots().front().signature;
  const auto clean = ssh::armour_of(signature);
  CHECK(ssh::signature_in(clean) == signature);
  CHECK(ssh::signature_in("\xEF\xBB\xBF\n" + boost::replace_all_copy(clean, "\n", " \r\n")) ==
        signature);
  for (const auto& text : {clean + clean, clean.substr(1), clean.substr(0, clean.size() - 2),
                           "-----BEGIN SSH SIGNATURE-----END SSH SIGNATURE-----"s,
                           clean + std::string(limits::ssh_text_bytes, '\n')})
    CHECK_FALSE(ssh::signature_in(text));
}

TEST_CASE("an SSH key reads the same however its line was saved") {
  for (const auto& ballot : ssh_ballots()) {
    const auto line = ballot.key.text();
    for (const auto& text : {line, line + " on a laptop\n", "\xEF\xBB\xBF" + line + "\r\n\r\n",
                             "# work\n\n  " + boost::replace_all_copy(line, " ", " \t")})
      CHECK(ssh::parse_key(text) == ballot.key.view());
  }
}

TEST_CASE("a text that is no SSH key is refused with its cause") {
  const auto line = ssh_ballots().front().key.text();
  const auto encoded = line.substr(line.find(' '));
  const std::vector<std::pair<std::string, std::string>> texts{
      {"", "should be a line such as"},
      {encoded, "should be a line such as"},
      {"no-touch-required " + line, "should be a line such as"},
      {line + '\n' + line, "several lines"},
      {line.substr(0, line.size() - 4), "cut short"},
      {"ecdsa-sha2-nistp256" + encoded, "damaged"},
      {"ssh-dss" + encoded, "DSA"},
      {"ssh-ed25519-cert-v01@openssh.com" + encoded, "certificate"},
      {"---- BEGIN SSH2 PUBLIC KEY ----\n", "ssh-keygen -i"},
      {ssh::armoured("OPENSSH PRIVATE KEY", "secret"), "a private key"},
      {ssh::format_key(rsa_key_of("\x03", modulus_of(1024))), "fewer than 2048 bits"}};
  for (const auto& [text, cause] : texts) {
    CAPTURE(text);
    CHECK_THROWS_WITH(ssh::parse_key(text), mentions(cause));
  }
}

TEST_CASE("an RSA key has one encoding, and neither a weak nor a costly one counts") {
  CHECK(ssh::is_key(rsa_key_of("\x03", modulus_of(2048))));
  CHECK(ssh::is_key(rsa_key_of("\x03", modulus_of(16384))));
  for (const auto& key :
       {rsa_key_of("\0\x03"s, modulus_of(2048)), rsa_key_of("\x03", '\0' + modulus_of(2048)),
        rsa_key_of("\x03", modulus_of(2048).substr(1)), rsa_key_of("\x03", modulus_of(2048)) + '\0',
        rsa_key_of("\x01", modulus_of(2048)), rsa_key_of(modulus_of(2048), modulus_of(2048)),
        rsa_key_of("\x03", modulus_of(2040)), rsa_key_of("\x03", modulus_of(16392))})
    CHECK_FALSE(ssh::is_key(key));
}

TEST_CASE("what ssh-keygen is given to sign cannot be changed while it waits") {
  const auto file = sealed_memory_file("approve");
  CHECK_THROWS(write_file(fmt::format("/proc/self/fd/{}", file.number()), "decline"));
  CHECK(content_of(file) == "approve");
}

}  // namespace
}  // namespace meshledger::testing
