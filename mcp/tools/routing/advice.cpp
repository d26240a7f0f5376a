#include "mcp/executor/tool.hpp"
#include "mcp/tools/routing/backlog.hpp"
#include "mcp/tools/routing/compilation.hpp"
#include "mcp/tools/routing/recommendation.hpp"

namespace meshledger::mcp {

std::vector<Tool> advice_tools() {
  return {
      {.name = "compile_route_candidates",
       .toolsets = {Toolset::advice},
       .description =
           "Join a manifest of candidates with what you observed of them, as candidates for "
           "recommend_route. It reads and changes nothing.",
       .input = advice::compilation_input(),
       .handler = Advice{advice::compile}},
      {.name = "recommend_route",
       .toolsets = {Toolset::advice},
       .description =
           "Rank the candidates that you describe for a task, and say why each excluded one fails "
           "a gate. It reads and changes nothing.",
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
