#pragma once

#include <optional>

#include "eventlog/log.hpp"
#include "mcp/executor/jobs.hpp"
#include "platform/formats/json/json.hpp"
#include "platform/os/process.hpp"

namespace meshledger::web {

/// The verifier's report with each finding explained, and `checked_at`.
JsonObject audit_of(const eventlog::Log& log, const Environment& environment,
                    const Progress& progress);

/// Verifies the ledger for all who watch the page, once at a time, and keeps the last result.
class Auditor {
 public:
  /// All three must outlive the auditor, and `jobs` must deliver nothing after it.
  Auditor(const eventlog::Log& log, const Environment& environment, mcp::Jobs& jobs)
      : log_{log}, environment_{environment}, jobs_{jobs} {}

  /// Unless it is verifying already.
  void begin();
  /// Only if the ledger is small, and the last result is not fresh.
  void begin_if_cheap();

  /// `progress` while it verifies, and the last `report` or `error`.
  JsonObject state() const;

 private:
  const eventlog::Log& log_;
  const Environment& environment_;
  mcp::Jobs& jobs_;
  /// From 0 to 1.
  std::optional<double> progress_;
  JsonObject result_;
  std::optional<Instant> ended_at_;
};

}  // namespace meshledger::web
