#pragma once

#include <string>
#include <string_view>

#include "eventlog/file.hpp"
#include "schema/states.hpp"

/// The file in which a worker declares how its task went, in MeshFleet's `mf.agent.result/v1`.
namespace meshledger::runtime {

struct Declaration {
  ResultContract contract{};
  /// Why the task does not count as done. Empty if it does.
  std::string complaint{};
};

/// Artifacts are looked for relative to `directory`.
Declaration read_result_file(const Path& file, const Path& directory, bool expects_artifact);

void write_done(const Path& file, std::string_view summary);

}  // namespace meshledger::runtime
