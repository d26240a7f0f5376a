#pragma once

#include "bridges/listener/route.hpp"
#include "bridges/web/auditor.hpp"

namespace meshledger::web {

/// The routes of the web page. Only an action or a ballot writes to the log, though a proof signs a
/// checkpoint.
class Page {
 public:
  /// `executor` and `tokens` must outlive the page.
  Page(mcp::ToolExecutor& executor, const bridges::Tokens& tokens, bool ticket_may_act);

  bridges::Routes routes();

  /// The page itself. It holds nothing of the ledger, so it also goes with a 401. A browser
  /// loads it without the ticket, which its script adds to what it then asks.
  static http::Response response(unsigned status);

 private:
  void show(const bridges::RouteRequest& routed) const;
  void give_view(const bridges::RouteRequest& routed);
  void give_why_view(const bridges::RouteRequest& routed);
  void give_cost_view(const bridges::RouteRequest& routed);
  void give_slow_view(const bridges::RouteRequest& routed, mcp::Job job, JsonObject arguments);
  void await_change(const bridges::RouteRequest& routed);
  void give_proof(const bridges::RouteRequest& routed) const;
  void take_action(const bridges::RouteRequest& routed) const;
  void take_ballot(const bridges::RouteRequest& routed) const;
  void serve_invitation(const bridges::RouteRequest& routed) const;
  mcp::Answer view_for(const bridges::RouteRequest& routed);
  /// Adds what every view has. The view shows the log at least as far as `end`.
  JsonObject framed(JsonObject view, const bridges::Principal& principal, Position end) const;
  bool may_act(const bridges::Principal& principal) const;

  mcp::ToolExecutor& executor_;
  const bridges::Tokens& tokens_;
  bool ticket_may_act_;
  Auditor auditor_;
};

}  // namespace meshledger::web
