#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "eventlog/storage/lmdb.hpp"

namespace meshledger::eventlog {

/// The tables of log.mdb, which docs/reference/log-format.md specifies.
struct Tables {
  static constexpr std::string_view format_key = "format";
  static constexpr std::string_view index_key = "index";
  static constexpr const char* replica_name = "replica";
  static constexpr std::string_view binding_key = "binding";
  static constexpr std::string_view mark_key = "mark";

  lmdb::Table versions = 0;
  lmdb::Table events = 0;
  lmdb::Table index = 0;
  /// Only a replica of a clustered ledger has it.
  std::optional<lmdb::Table> replica{};

  /// Nothing if one of the three is missing.
  static std::optional<Tables> open(const lmdb::Environment& environment);
  /// Throws DamagedLedger if the file has been written before, and lacks more than its index.
  static Tables create(const lmdb::Environment& environment);
};

/// The three that every log has.
inline constexpr std::array table_names{
    std::pair{&Tables::versions, "versions"},
    std::pair{&Tables::events, "events"},
    std::pair{&Tables::index, "index"},
};

}  // namespace meshledger::eventlog
