#pragma once

#include "settings/settings.hpp"

namespace meshledger::settings {

/// The ledger that every command uses unless it is given `--ledger`, if anything names a place.
inline std::optional<Path> find_ledger_folder(const Environment& environment) {
  if (auto folder = ledger.find(environment)) return folder;
  if (auto file = meshfleet_database.find(environment)) return file->concat(".ledger");
  if (const auto data = environment.find("XDG_DATA_HOME"))
    return environment.expand_home(*data) / "meshledger";
  if (const auto home = environment.find("HOME")) return Path{*home} / ".local/share/meshledger";
  return std::nullopt;
}

}  // namespace meshledger::settings
