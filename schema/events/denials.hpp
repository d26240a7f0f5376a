#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "schema/events/fleets.hpp"

/// A host may deny its worker a command, and the worker may still report success. Whoever reads
/// that report should know.
namespace meshledger {

/// The code of the diagnostic that records one.
inline constexpr std::string_view denial_code = "PERMISSION_DENIED";

/// The message of each, from an ending that was read with its text.
inline std::vector<std::string> denials_in(const AttemptEnded& ending) {
  std::vector<std::string> denials;
  for (const auto& [code, message] : ending.diagnostics) {
    if (code == denial_code) denials.emplace_back(message.content());
  }
  return denials;
}

/// On one line, as in "the host denied Bash: npm test, and 2 more". Empty if there are none.
inline std::string in_brief(const std::vector<std::string>& denials) {
  if (denials.size() < 2) return denials.empty() ? "" : denials.front();
  return fmt::format("{}, and {} more", denials.front(), denials.size() - 1);
}

}  // namespace meshledger
