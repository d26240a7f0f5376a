#pragma once

#include <vector>

#include "inspect/views/agent_views.hpp"
#include "platform/formats/json/writer.hpp"
#include "projections/queries/queries.hpp"
#include "projections/queries/timeline.hpp"

/// The JSON that tools and commands share. It has MeshFleet's keys, and a few more.
namespace meshledger::inspect {

JsonObject json_of(const projections::FleetSummary& summary);
JsonObject json_of(const projections::FleetDetail& detail, Verbosity verbosity);
JsonObject json_of(const projections::MessageRow& message);
JsonObject json_of(const projections::InboxEntry& entry);
JsonObject json_of(const projections::ReceiptRow& receipt);
JsonObject json_of(const projections::DeliveryRow& delivery);
JsonObject json_of(const projections::TimelineRow& row);
JsonObject json_of(const projections::TimelineWindow& window, Json rows);
JsonObject json_of(const projections::Metrics& metrics);

/// The envelope of `inspect --json`.
JsonObject inspection_of(std::string_view kind, Json content);

/// The rows in that envelope, and within their window if it has a bound in time.
void write_timeline(sqlite::Database& database, const projections::TimelineWindow& window,
                    const Sink& sink);

template <class Row>
JsonArray json_of_each(const std::vector<Row>& rows) {
  JsonArray list;
  for (const auto& row : rows) list.push_back(json_of(row));
  return list;
}

}  // namespace meshledger::inspect
