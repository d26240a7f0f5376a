#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>

#include "platform/crypto/digest.hpp"
#include "schema/position.hpp"

/// The files in a commit of published proofs, beside the checkpoint up to which it is complete. A
/// list names the proofs about one commit, patch or tree, by a position on each line.
namespace meshledger::approvals::proof_paths {

/// Of a council, a test run or a landing's move, by the position of that event.
inline std::string proof(Position position) {
  constexpr std::uint64_t per_folder = 10000;
  return fmt::format("proofs/{}/{}.json", position.index / per_folder, position.index);
}

inline std::string list(std::string_view kind, std::string_view id) {
  return fmt::format("{}/{}/{}", kind, id.substr(0, 2), id);
}

inline std::string list_for_commit(std::string_view id) { return list("commits", id); }
inline std::string list_for_tree(std::string_view id) { return list("trees", id); }
inline std::string list_for_patch(const Digest& patch) { return list("patches", patch.hex()); }

}  // namespace meshledger::approvals::proof_paths
