#include "inspect/verify/report_views.hpp"
#include "inspect/verify/verify.hpp"
#include "landing/checkpoints.hpp"
#include "mcp/executor/tool.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using inspect::Wrapping;

template <Wrapping Form>
JsonObject run_verifier(const eventlog::Log& log, const Environment& environment,
                        const mesh::Scope& scope, const Progress& progress) {
  constexpr auto most = limits::findings_per_reply;
  const auto find = [&](const eventlog::Log& its) {
    return landing::known_checkpoints(its, environment);
  };
  auto report = inspect::verify(log, {.most_kept = most, .find_checkpoints = find}, progress);
  if (scope.is_whole()) return json_of(report, {.wrapping = Form}, most);
  // A finding may quote any repository's text, and a place may be one, so a token has only counts.
  if (report.log) report.log->checkpoint_places.clear();
  return json_of(report, {.wrapping = Form}, 0);
}

Tool verify_ledger() {
  return {
      .name = "verify_ledger",
      .toolsets = {Toolset::audit},
      .description =
          "Check the whole ledger for tampering and damage. Errors are contradictions that were "
          "caught, warnings are anomalies, and undetectable lists what cannot be ruled out. A long "
          "list of findings is truncated, errors first, but the counts are complete. A caller with "
          "a token gets only the counts.",
      .handler = Job{.run = run_verifier<Wrapping::none>},
      .reach = Reach::general,
  };
}

Tool verify_ledger_v2() {
  return {.name = "verify_ledger_v2",
          .toolsets = {Toolset::audit},
          .description =
              "Return the report of verify_ledger, with a statement of what it does not prove.",
          .handler = Job{.run = run_verifier<Wrapping::v2>},
          .reach = Reach::general};
}

Tool verify_ledger_v3() {
  return {
      .name = "verify_ledger_v3",
      .toolsets = {Toolset::audit},
      .description =
          "Return the result of verify_ledger_v2, with a severity band for each listed finding.",
      .handler = Job{.run = run_verifier<Wrapping::v3>},
      .reach = Reach::general};
}

}  // namespace

std::vector<Tool> audit_tools() {
  return {verify_ledger(), verify_ledger_v2(), verify_ledger_v3()};
}

}  // namespace meshledger::mcp
