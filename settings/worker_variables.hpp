#pragma once

/// What a worker is told besides its ledger and its token, which are settings.
namespace meshledger::variables {

inline constexpr const char* result_path = "RESULT_PATH";
inline constexpr const char* agent = "MESHLEDGER_AGENT_ID";
inline constexpr const char* fleet = "MESHLEDGER_FLEET_ID";
inline constexpr const char* access = "MESHLEDGER_ACCESS";
/// Marks a worker's descendants, so that they can be found once their supervisor is gone. The
/// mark is the attempt's folder, since a copy of the ledger has the same ids.
inline constexpr const char* attempt = "MESHLEDGER_ATTEMPT";

}  // namespace meshledger::variables
