#include "mcp/executor/tool.hpp"
#include "mcp/tools/routing/backlog.hpp"
#include "mcp/tools/routing/compilation.hpp"
#include "mcp/tools/routing/recommendation.hpp"

namespace meshledger::mcp {

std::vector<Tool> advice_tools() {
  return {
      {.name = "compile_route_candidates",
       .toolsets = {Toolset::advice},
       .description = "Combine a manifest of candidates with your observations of them, to make "
                      "the candidates for recommend_route. It does not use the ledger.",
       .input = advice::compilation_input(),
       .handler = Advice{advice::compile}},
      {.name = "recommend_route",
       .toolsets = {Toolset::advice},
       .description = "Rank the candidates that you describe for a task, and say why any are "
                      "excluded. It does not use the ledger.",
       .input = advice::recommendation_input(),
       .handler = Advice{advice::recommend}},
      {.name = "plan_speculative_backlog",
       .toolsets = {Toolset::advice},
       .description =
           "Queue optional tasks by priority, and rank candidates for those that are approved. It "
           "schedules nothing.",
       .input = advice::backlog_input(),
       .handler = Advice{advice::plan_backlog}},
  };
}

}  // namespace meshledger::mcp
