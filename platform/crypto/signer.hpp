#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "platform/crypto/signing.hpp"

namespace meshledger {

/// One way of signing, such as a raw Ed25519 key. Keys and signatures are stored as bare bytes, so
/// no kind may accept another kind's keys.
struct SignerKind {
  /// The name under which a settings file gives a key of this kind.
  std::string_view field;
  /// Describes the key's text, for the words "should be …".
  std::string_view text_form;

  bool (*is_key)(std::string_view bytes);
  bool (*is_signature)(std::string_view bytes);
  /// The key's bytes. Nothing if the text is malformed.
  std::optional<std::string> (*parse_key)(std::string_view text);
  std::string (*format_key)(std::string_view bytes);
  /// `key` has passed `is_key`. `signature` may be of any kind.
  bool (*verify)(std::string_view key, std::string_view statement, std::string_view signature);
  /// Whether the signed bytes say that a person touched the device, or was verified by it.
  /// `signature` has passed `verify`. Null if the kind cannot say.
  bool (*shows_presence)(std::string_view key, std::string_view signature) = nullptr;
};

/// Every kind. To add one, add an entry to this list in signer.cpp.
std::span<const SignerKind> signer_kinds();

/// A signature by any kind of signer.
class AnySignature {
 public:
  AnySignature() : AnySignature{Signature{}} {}
  // Implicit, because an Ed25519 signature is one of these.
  AnySignature(const Signature& signature) : bytes_{signature.view()} {}

  /// Nothing unless some kind has signatures of this form.
  static std::optional<AnySignature> from(std::string_view bytes);
  static std::optional<AnySignature> of_hex(std::string_view digits);

  std::string_view view() const { return bytes_; }
  std::string hex() const { return to_hex(bytes_); }
  bool operator==(const AnySignature&) const = default;

 private:
  explicit AnySignature(std::string_view bytes) : bytes_{bytes} {}

  std::string bytes_;
};

/// The public key of a signer of any kind.
class Signer {
 public:
  Signer() : Signer{PublicKey{}} {}
  // Implicit, because an Ed25519 key is one of these.
  Signer(const PublicKey& key);

  /// From the stored bytes. Nothing unless some kind has keys of this form.
  static std::optional<Signer> from(std::string_view bytes);
  static std::optional<Signer> of_hex(std::string_view digits);
  /// From what `text` returns. Nothing unless that is a key of this kind.
  static std::optional<Signer> parse(const SignerKind& kind, std::string_view text);

  const SignerKind& kind() const { return *kind_; }
  /// Whether it is a bare Ed25519 key, such as meshledger makes itself.
  bool is_raw() const { return kind_ == &signer_kinds().front(); }
  std::string_view view() const { return bytes_; }
  std::string hex() const { return to_hex(bytes_); }
  /// The key as people write it.
  std::string text() const { return kind_->format_key(bytes_); }

  bool has_signed(std::string_view statement, const AnySignature& signature) const {
    return kind_->verify(bytes_, statement, signature.view());
  }

  /// `signature` must be one that this key has made.
  bool shows_presence(const AnySignature& signature) const {
    return kind_->shows_presence != nullptr && kind_->shows_presence(bytes_, signature.view());
  }

  bool operator==(const Signer&) const = default;

 private:
  Signer(const SignerKind& kind, std::string_view bytes) : kind_{&kind}, bytes_{bytes} {}

  const SignerKind* kind_;
  std::string bytes_;
};

}  // namespace meshledger
