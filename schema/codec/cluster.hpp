#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/events.hpp"

/// The tables of cluster.fbs, which says what their fields mean.
namespace meshledger {

struct Commit {
  Digest parent;
  Position start;
  Digest root;
  std::vector<std::string> records;

  Position end() const { return {start.index + records.size()}; }
};

struct Part {
  std::uint32_t version = format_version;
  std::string author;
  std::uint32_t index = 0;
  bool is_last = false;
  std::string bytes{};
};

struct StreamAddress {
  std::vector<std::string> servers;
  std::string stream;
  std::optional<std::string> credentials{};
  std::optional<std::string> authority{};
  std::optional<std::string> certificate{};
  std::optional<std::string> key{};
};

struct Binding {
  StreamAddress address;
  std::string subject;
  std::string host;
  Duration timeout{};
};

struct Mark {
  std::uint64_t sequence = 0;
  std::string author{};
};

/// For Commit, Part, Binding and Mark.
template <class T>
std::string encode(const T& value);

/// Throws DamagedLedger if `bytes` are no T.
template <class T>
T decode(const std::string& bytes);

}  // namespace meshledger
