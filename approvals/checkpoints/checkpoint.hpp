#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "approvals/checkpoints/tree_heads.hpp"
#include "schema/events.hpp"

/// Checkpoints in C2SP's formats tlog-checkpoint and signed-note. Text that cannot be parsed throws
/// std::invalid_argument.
namespace meshledger::approvals {

/// Identifies the first events of a log by their number and their Merkle root.
struct Checkpoint {
  std::string origin;
  Position end;
  Digest root;

  static std::string origin_of(const LedgerId& ledger) { return "meshledger/" + ledger.str(); }

  LedgerId ledger() const { return LedgerId{origin.substr(origin.find('/') + 1)}; }
  TreeHead head() const { return {.end = end, .root = root}; }

  /// The note, signed in the name of the origin.
  std::string signed_with(const SecretKey& key) const;
  bool operator==(const Checkpoint&) const = default;
};

/// A ledger's public key, which is all that anyone needs to check its checkpoints.
struct VerifierKey {
  std::string name;
  PublicKey key;

  static VerifierKey parse(std::string_view text);
  static std::optional<VerifierKey> try_to_parse(std::string_view text);
  std::string text() const;
  LedgerId ledger() const { return LedgerId{name.substr(name.find('/') + 1)}; }
  /// The 4 bytes that start each signature by this key.
  std::string id() const;

  /// The checkpoint in `note`, if this key signed it. Signatures by other keys are ignored. So are
  /// a byte-order mark, CRLF and blank lines around the note, which git or an editor may add.
  std::optional<Checkpoint> open(std::string_view note) const;
  /// The same, but nothing for text that is no checkpoint at all.
  std::optional<Checkpoint> try_to_open(std::string_view note) const;
};

}  // namespace meshledger::approvals
