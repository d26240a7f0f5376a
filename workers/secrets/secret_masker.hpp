#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "workers/secrets/credential_patterns.hpp"
#include "workers/secrets/secret_values.hpp"

namespace meshledger::workers {

/// What stands in a secret's place.
inline constexpr std::string_view secret_mask = "[removed]";

/// Masks the given secrets, and all that has the shape of a credential, in a text or in a stream,
/// wherever the pieces happen to divide it. JSON stays valid, and the cost is linear.
class SecretMasker {
 public:
  explicit SecretMasker(std::vector<Secret> secrets = {});

  /// Returns what can be let through so far.
  std::string pass(std::string_view bytes);
  /// Returns the rest.
  std::string finish();

  /// For a text that is whole.
  std::string operator()(std::string_view text) const;
  /// The same for each string and key in `json`. Returns whether any has changed.
  bool mask_within(Json& json) const;

 private:
  bool mask_keys(JsonObject& object) const;
  /// Adds to `clean` what is settled of `text` from `start` on. Returns where the rest begins.
  std::size_t scan(std::string_view text, std::size_t start, bool is_whole,
                   std::string& clean) const;
  SecretMatch secret_at(std::string_view text, std::size_t place) const;

  std::vector<Secret> secrets_;
  /// The pairs of bytes with which a secret may start, by which most places are passed over.
  std::bitset<std::size_t{1} << 16U> openings_;
  /// The end of the stream: a little that has passed, and from `unsettled_` on, what may be the
  /// start of a secret.
  std::string held_;
  std::size_t unsettled_ = 0;
};

/// Also masks whatever is labelled as a key, token or password. It is for the few lines of a host's
/// log that an outcome quotes, and it guesses, so it is not for an agent's answer.
std::string without_credentials(const std::string& text);
/// The same for a prompt or a command, in which "basic authentication" is only two words.
std::string without_typed_credentials(const std::string& text);

}  // namespace meshledger::workers
