#pragma once

#include <optional>
#include <string>

#include <fmt/format.h>

#include "platform/formats/time_text.hpp"

namespace meshledger::inspect {

/// What every view says of work that a usage limit holds back. Nothing without a time.
inline std::optional<std::string> provider_wait(std::optional<Time> until) {
  if (!until) return std::nullopt;
  return fmt::format("waiting for the provider until {} UTC", format_time(*until));
}

}  // namespace meshledger::inspect
