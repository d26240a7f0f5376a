#pragma once

#include <stdexcept>

#include "settings/settings.hpp"

namespace meshledger::settings {

/// Where the keys are that sign checkpoints and ballots. Throws if nothing names a place.
inline Path keys_folder(const Environment& environment) {
  if (auto folder = settings::keys.find(environment)) return *std::move(folder);
  if (const auto config = environment.config_folder()) return *config / "keys";
  throw std::invalid_argument{"HOME is not set; name a folder for keys with MESHLEDGER_KEY_DIR"};
}

}  // namespace meshledger::settings
