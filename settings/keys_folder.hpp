#pragma once

#include <stdexcept>

#include "settings/settings.hpp"

namespace meshledger::settings {

/// Where the keys are that sign checkpoints and ballots, if anything names a place.
inline std::optional<Path> find_keys_folder(const Environment& environment) {
  if (auto folder = settings::keys.find(environment)) return folder;
  if (const auto config = environment.config_folder()) return *config / "keys";
  return std::nullopt;
}

/// The same, but it throws if nothing does.
inline Path keys_folder(const Environment& environment) {
  if (auto folder = find_keys_folder(environment)) return *std::move(folder);
  throw std::invalid_argument{"HOME is not set; name a folder for keys with MESHLEDGER_KEY_DIR"};
}

}  // namespace meshledger::settings
