#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace meshledger::runtime {

/// Takes one secret out of a stream, wherever the pieces happen to divide it.
class Censor {
 public:
  explicit Censor(std::string secret) : secret_{std::move(secret)} {}

  /// Returns what can be let through so far.
  std::string pass(std::string_view bytes);
  /// Returns the rest.
  std::string finish() { return std::exchange(held_, {}); }

  /// For a text that is whole.
  std::string operator()(std::string_view text) const;

 private:
  std::string secret_;
  /// The end of the stream, where it may be the start of the secret.
  std::string held_;
};

/// Masks what looks like a key, token or password. It is for the few lines of a host's log that an
/// outcome quotes, and it guesses, so it is not for an agent's answer.
std::string without_credentials(const std::string& text);

}  // namespace meshledger::runtime
