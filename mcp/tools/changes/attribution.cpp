#include <climits>

#include "inspect/attribution/explanation.hpp"
#include "mcp/changes/attributed_checkout.hpp"
#include "mcp/executor/tool.hpp"

namespace meshledger::mcp {
namespace {

Outcome<Job::Work> prepare_why(const Call& call) {
  const auto& services = call.services;
  if (const auto checkout = call.checkout(mesh::History{services.log.read()}); !checkout)
    return checkout.refusal();
  return Job::Work{[&log = services.log, directory = services.directory,
                    environment = services.worker_settings.environment,
                    subject = call.arguments.get<std::string>("subject")](
                       const Job::Client& /*client*/) -> Answer {
    try {
      const auto checkout = attributed_checkout(log, directory, environment);
      const auto snapshot = log.read();
      inspect::Attributor attributor{mesh::History{snapshot}, checkout};
      return inspect::explain(attributor, {.directory = directory}, subject);
    } catch (const std::invalid_argument& fault) {
      return refuse(Refusal::invalid_argument, "{}", fault.what());
    }
  }};
}

}  // namespace

std::vector<Tool> attribution_tools() {
  using namespace schemas;
  return {{.name = "why",
           .toolsets = {Toolset::changes, Toolset::audit},
           .description = "Say who wrote some lines or a commit, on what prompt, having seen what "
                          "mail, and how it was tested and approved.",
           .input = object(
               {required("subject", words(PATH_MAX), "FILE:LINE, FILE:LINE-LINE or a commit.")}),
           .handler = Job{.prepare = prepare_why},
           .reach = Reach::own}};
}

}  // namespace meshledger::mcp
