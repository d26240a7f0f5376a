#include "mesh/replay/redecide.hpp"

namespace meshledger::mesh {

Decision Redecider::out_of_place() {
  return refuse(Refusal::not_allowed, "no command writes such an event in this place");
}

Decision redecide(const RuleContext& context, std::span<const Event> events,
                  std::map<Repository, Claims>& claims) {
  return std::visit(Redecider{.context = context, .events = events, .claims = claims},
                    events.front().body);
}

}  // namespace meshledger::mesh
