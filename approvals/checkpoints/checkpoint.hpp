#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "schema/events.hpp"

/// C2SP's tlog-checkpoint, in a signed-note. What cannot be read throws std::invalid_argument.
namespace meshledger::approvals {

/// A log's first events, by their number and their Merkle root.
struct Checkpoint {
  std::string origin;
  Position end;
  Digest root;

  static std::string origin_of(const LedgerId& ledger) { return "meshledger/" + ledger.str(); }

  LedgerId ledger() const { return LedgerId{origin.substr(origin.find('/') + 1)}; }

  /// The note, signed in the name of the origin.
  std::string signed_with(const SecretKey& key) const;
  bool operator==(const Checkpoint&) const = default;
};

/// All that anyone needs to check a log's checkpoints.
struct VerifierKey {
  std::string name;
  PublicKey key;

  static VerifierKey parse(std::string_view text);
  std::string text() const;
  /// The 4 bytes that mark its signatures.
  std::string id() const;

  /// Nothing unless this key signed the note. Other keys' signatures are passed over. A byte-order
  /// mark, CRLF and blank lines around it, which git or an editor may add, change nothing.
  std::optional<Checkpoint> open(std::string_view note) const;
};

}  // namespace meshledger::approvals
