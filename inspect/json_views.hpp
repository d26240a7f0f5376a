#pragma once

#include <cstddef>
#include <vector>

#include "inspect/agent_views.hpp"
#include "inspect/verify/report.hpp"
#include "projections/queries.hpp"
#include "projections/timeline.hpp"

/// The JSON that tools and commands share. It has MeshFleet's keys, and a few more.
namespace meshledger::inspect {

JsonObject json_of(const projections::FleetSummary& summary);
JsonObject json_of(const projections::FleetDetail& detail, Verbosity verbosity);
JsonObject json_of(const projections::MessageRow& message);
JsonObject json_of(const projections::InboxEntry& entry);
JsonObject json_of(const projections::ReceiptRow& receipt);
JsonObject json_of(const projections::DeliveryRow& delivery);
JsonObject json_of(const projections::TimelineRow& row);
JsonObject json_of(const projections::TimelineWindow& window, JsonArray rows);

/// Lists at most `most_listed` findings, errors first, and says so if there are more.
JsonObject json_of(const Report& report, std::size_t most_listed);

template <class Row>
JsonArray json_of_each(const std::vector<Row>& rows) {
  JsonArray list;
  for (const auto& row : rows) list.push_back(json_of(row));
  return list;
}

}  // namespace meshledger::inspect
