#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

/// The limits that rules read. The verifier decides history again with them, so they are part of
/// the stored format, and tests/frozen/rule_limits.json pins each one. To change one, see
/// docs/internals/changing-a-rule.md. Each value is a plain number, which that test can read.
namespace meshledger::limits {

// Names, messages and councils.

/// Ids, actions and keys are indexed and shown in every view, so they stay short.
inline constexpr std::size_t id_bytes = 200;
/// A role may be a phrase, but it is not free text: it cannot be removed from the log.
inline constexpr std::size_t role_bytes = 1000;
/// MeshFleet's bound on a payload, which also holds for a subject and a note: 64 KiB.
inline constexpr std::size_t payload_bytes = 65'536;
/// A broadcast names all its recipients in one event. Also bounds a council's voters.
inline constexpr std::size_t agents_per_fleet = 1000;
/// MeshFleet's bounds on one voter's weight, and on all of a council's.
inline constexpr std::uint32_t voter_weight = 1'000'000;
inline constexpr std::uint32_t total_weight = 10'000'000;

// Claims.

/// A new pattern is compared with every live one of its repository, under the write lock.
inline constexpr std::size_t claims_per_repository = 2000;
/// Comparing two patterns costs the length of each times the wildcards of the other.
inline constexpr std::size_t pattern_bytes = 512;
inline constexpr std::size_t wildcards_per_pattern = 16;
/// A day. A joined agent may vanish without leaving, and then only time frees its files.
inline constexpr std::chrono::milliseconds longest_claim{86'400'000};

// Discussions. These are MeshFleet's bounds.

inline constexpr std::uint32_t fewest_turns = 2;
inline constexpr std::uint32_t most_turns = 32;
inline constexpr std::chrono::milliseconds shortest_discussion{1000};
inline constexpr std::chrono::milliseconds longest_discussion{900'000};
inline constexpr std::chrono::milliseconds longest_turn{300'000};

// Workers.

/// MeshFleet's number of tries at one task.
inline constexpr std::uint32_t attempts_per_task = 3;
/// Tries beyond those, after a provider's usage limit. Without a reset time they last for about 8
/// hours, which outlasts the 5-hour windows of Claude Code and Codex.
inline constexpr std::uint32_t provider_waits_per_task = 20;

// Task graphs.

/// The most that a run can be allowed. A graph is admitted in one commit, and answered whole.
inline constexpr std::uint32_t tasks_per_run = 10'000;
/// A free permit is found by trying each.
inline constexpr std::uint32_t permits_per_run = 256;
/// The most that `max_attempts` may be. A task that fails at once uses them up in a moment.
inline constexpr std::uint32_t most_task_attempts = 10;
/// What a prompt tells of all its dependencies' results together: 256 KiB.
inline constexpr std::size_t dependency_bytes = 262'144;
/// Zhin takes no shorter reply for a result.
inline constexpr std::size_t handback_characters = 12;

}  // namespace meshledger::limits
