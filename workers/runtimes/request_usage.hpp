#pragma once

#include "workers/output/usage_meter.hpp"

/// The `usage` objects that a host puts both in its stream and in its session's file.
namespace meshledger::workers {

inline Usage claude_usage_in(const Json& usage, const Json& dollars = nullptr) {
  const auto& read = member_of(usage, "cache_read_input_tokens");
  const auto& written = member_of(usage, "cache_creation_input_tokens");
  return UsageReport{.input = {member_of(usage, "input_tokens"), read, written},
                     .cache_read = read,
                     .cache_write = written,
                     .output = {member_of(usage, "output_tokens")},
                     .dollars = dollars}
      .usage();
}

/// Its input includes what was cached, and its output the reasoning.
inline Usage codex_usage_in(const Json& usage) {
  return UsageReport{.input = {member_of(usage, "input_tokens")},
                     .cache_read = member_of(usage, "cached_input_tokens"),
                     .cache_write = member_of(usage, "cache_write_input_tokens"),
                     .output = {member_of(usage, "output_tokens")}}
      .usage();
}

}  // namespace meshledger::workers
