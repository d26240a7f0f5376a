#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "mcp/executor/tool.hpp"

namespace meshledger::mcp {

struct Request {
  using Reply = std::function<void(Answer)>;

  const Tool& tool;
  Json arguments;
  /// Called once, on the executor's thread, as are the reports of progress before it.
  Reply reply;
  /// Gives the way to report progress on an activity, which is named in words or not at all.
  /// A total of 0 is an unknown one.
  std::function<Progress(const std::string& activity)> progress =
      [](const std::string& /*activity*/) { return ignore_progress; };
  std::stop_token cancelled{};
  /// The client's services, if they differ from the executor's.
  const Services* services = nullptr;
  /// The host's session, if the request names one.
  std::optional<SessionId> session{};
  /// The caller's key, once the executor has identified a caller that has one.
  std::optional<Signer> key{};
  /// Identifies the caller in place of a token. That proves nothing, so it is only for a rule that
  /// checks a signature by this signer.
  std::optional<Signer> signer{};
};

/// Runs `work`, and hands a failure to `report`. NewerLedger also goes on up.
void guarded(const std::function<void()>& work, const std::function<void(const Refusal&)>& report);

/// For work that no reply waits on: a failure is only worth a warning.
void attempt(const std::function<void()>& work, const Warn& warn);

/// What a caller is shown of a refusal.
JsonObject json_of(const Tool& tool, const Refusal& refusal);

}  // namespace meshledger::mcp
