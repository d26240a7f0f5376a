#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/output/style.hpp"
#include "cli/setup/ledger/restore/loss.hpp"
#include "platform/formats/json/json.hpp"

namespace meshledger::cli {

/// What `restore` did, or with --dry-run would do.
struct Restoration {
  enum class Key : std::uint8_t {
    /// It can go on signing.
    usable,
    /// It has signed events that the backup lacks, and signs no more until they are given up.
    ahead,
    damaged,
    missing,
  };

  Path ledger;
  bool is_done;
  Position end;
  /// Of the backup's last event.
  Time time;
  Digest root;
  Loss loss{};
  /// The folder of the log and the tables that were replaced.
  std::optional<Path> kept_in{};
  Key key = Key::missing;
  Path key_file{};
};

JsonObject json_of(const Restoration& restoration);
std::string text_of(const Restoration& restoration, const Style& style);

}  // namespace meshledger::cli
