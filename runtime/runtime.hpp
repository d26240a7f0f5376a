#pragma once

#include <string>
#include <vector>

#include "eventlog/file.hpp"

namespace meshledger::runtime {

/// A kind of worker. Its program gets the prompt on standard input, answers on standard output,
/// and writes a result file at RESULT_PATH. A tool call picks one by id, and never gives a program.
struct Runtime {
  std::string id;
  Path program;
  std::vector<std::string> arguments{};
  /// Whether the worker gets the ledger's path and a token of its own.
  bool uses_tools = false;
};

/// The environment variables that lead a worker to its result file, its ledger and its identity.
namespace variables {
inline constexpr const char* result_path = "RESULT_PATH";
inline constexpr const char* ledger = "MESHLEDGER_DIR";
inline constexpr const char* token = "MESHLEDGER_TOKEN";
}  // namespace variables

}  // namespace meshledger::runtime
