#pragma once

#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "platform/formats/json/json.hpp"
#include "schema/usage.hpp"

namespace meshledger::workers {

/// An empty name stands for the model that the run itself is on.
using UsageByModel = std::map<std::string, Usage>;

/// Where the figures lie in one report of a host. Each list is added up, and a figure that is
/// absent or absurd counts as nothing.
struct UsageReport {
  /// All of the input, so with the next two if the host gives them apart.
  std::initializer_list<Json> input{};
  Json cache_read{};
  Json cache_write{};
  std::initializer_list<Json> output{};
  Json dollars{};

  /// Hosts give a cost of 0 for a model whose price they do not know, so that is no cost.
  Usage usage() const;
};

/// What one run of a host has used. A host may tell of each request, of its session's running
/// totals, or of both, and no token counts twice.
class UsageMeter {
 public:
  /// A request with an id counts once, however often the host tells of it.
  void add_request(std::string_view model, const Usage& usage, std::string_view id = {});
  /// Each replaces the last.
  void set_totals(const UsageByModel& totals);
  const UsageByModel& totals() const { return totals_; }
  /// What the session's totals were before this run.
  void set_baseline(UsageByModel baseline) { baseline_ = std::move(baseline); }
  /// For a host whose totals are asked for after each request.
  void go_by_totals_alone() { counts_requests_ = false; }

  /// By the totals, unless the requests show that those are behind.
  UsageByModel used() const;

 private:
  UsageByModel requests_;
  std::set<std::string> request_ids_;
  UsageByModel totals_;
  UsageByModel baseline_;
  bool counts_requests_ = true;
};

Usage sum_of(const UsageByModel& by_model);

}  // namespace meshledger::workers
