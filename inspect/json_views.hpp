#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "inspect/json.hpp"
#include "inspect/verify/report.hpp"
#include "projections/queries.hpp"
#include "projections/timeline.hpp"

/// The JSON that tools and commands share. It has MeshFleet's keys, and a few more.
namespace meshledger::inspect {

enum class Verbosity : std::uint8_t { full, summary };

Json json_of(const std::vector<projections::FleetSummary>& fleets);
Json json_of(const projections::FleetDetail& detail, Verbosity verbosity);
Json json_of(const projections::InboxEntry& entry);
Json json_of(const projections::ReceiptRow& receipt);
Json json_of(const projections::DeliveryRow& delivery);
Json json_of(const projections::TimelineRow& row);
Json json_of(const projections::TimelineWindow& window, Json rows);

/// Lists at most `most_listed` findings, errors first, and says so if there are more.
Json json_of(const Report& report, std::size_t most_listed);

template <class Row>
Json json_of_each(const std::vector<Row>& rows) {
  auto list = Json::array();
  for (const auto& row : rows) list.push_back(json_of(row));
  return list;
}

}  // namespace meshledger::inspect
