#include "inspect/json_views.hpp"
#include "inspect/verify/verify.hpp"
#include "mcp/tool.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

Tool verify_ledger() {
  const auto run = [](const eventlog::Log& log, const Progress& progress) {
    constexpr auto most = limits::findings_per_reply;
    return inspect::json_of(inspect::verify(log, most, progress), most);
  };
  return {
      .name = "verify_ledger",
      .description =
          "Check the whole ledger against its log, changing nothing. Errors are contradictions "
          "that were caught, warnings are anomalies, and undetectable lists what cannot be ruled "
          "out. A long list of findings is cut, errors first, and the counts stay whole.",
      .handler = Job{run},
  };
}

Tool ping() {
  const auto answer = [](Call& /*call*/) {
    return object_of({{"status", "ok"}, {"timestamp", system_time()}});
  };
  return {
      .name = "ping", .description = "Check that the server answers.", .handler = Query{answer}};
}

}  // namespace

std::vector<Tool> audit_tools() { return {verify_ledger(), ping()}; }

}  // namespace meshledger::mcp
