#pragma once

#include <optional>
#include <string>
#include <utility>

#include "platform/crypto/digest.hpp"

namespace meshledger {

using Salt = Bytes<32, struct SaltTag>;

/// Free text. An event holds only its salted digest, so the text can be removed from the log,
/// with its salt, while every hash still holds.
class Text {
 public:
  struct Detached {
    Salt salt;
    std::string content;

    Digest digest() const { return sha256({salt.view(), content}); }
  };

  static constexpr std::string_view placeholder = "[redacted]";

  Text() = default;
  Text(const Digest& digest, std::optional<Detached> detached)
      : digest_{digest}, detached_{std::move(detached)} {}

  /// With a fresh salt, so that a short text cannot be guessed from its digest.
  static Text salted(std::string content) {
    Detached detached{.salt = Salt::random(), .content = std::move(content)};
    const auto digest = detached.digest();
    return Text{digest, std::move(detached)};
  }

  const Digest& digest() const { return digest_; }
  /// Nothing if the text is gone from the log, or the event was read without it.
  const std::optional<Detached>& detached() const { return detached_; }
  /// In those cases, what every view shows in its place.
  std::string_view content() const { return detached_ ? detached_->content : placeholder; }

  bool operator==(const Text& other) const { return digest_ == other.digest_; }

 private:
  Digest digest_;
  std::optional<Detached> detached_;
};

}  // namespace meshledger
