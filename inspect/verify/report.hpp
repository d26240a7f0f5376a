#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "schema/events.hpp"

namespace meshledger::inspect {

struct Finding {
  /// A stable id, such as "projection.row_mismatch".
  std::string_view check;
  /// The event or row.
  std::string subject;
  /// What was expected, and what was found.
  std::string detail;
};

/// The findings of one class. All are counted, and the first so many are kept.
class Findings {
 public:
  explicit Findings(std::size_t most_kept) : most_kept_{most_kept} {}

  template <class... Values>
  void add(std::string_view check, std::string_view subject, fmt::format_string<Values...> detail,
           Values&&... values) {
    if (++count_ > most_kept_) return;
    kept_.push_back({.check = check,
                     .subject = std::string{subject},
                     .detail = fmt::format(detail, std::forward<Values>(values)...)});
  }

  std::uint64_t count() const { return count_; }
  const std::vector<Finding>& kept() const { return kept_; }

 private:
  std::size_t most_kept_;
  std::uint64_t count_ = 0;
  std::vector<Finding> kept_;
};

/// Something that a verification cannot rule out.
struct BlindSpot {
  std::string_view id;
  std::string_view detail;
};

/// What verifying a ledger found. The three classes are never added up.
struct Report {
  /// What the log holds, by MeshFleet's names.
  struct Counts {
    std::uint64_t fleets = 0;
    std::uint64_t agents = 0;
    std::uint64_t messages = 0;
    std::uint64_t receipts = 0;
    std::uint64_t ratifications = 0;
  };

  explicit Report(std::size_t most_kept) : caught{most_kept}, anomalies{most_kept} {}

  /// Contradictions: the ledger is false.
  Findings caught;
  /// Oddities that an honest ledger can have.
  Findings anomalies;
  static std::span<const BlindSpot> undetectable();

  Counts counts;
  std::optional<LedgerId> ledger;
  Position end;
  /// Recomputed from the leaves, unless some are missing.
  std::optional<Digest> root;
  /// How many events the projections reflected, if they were compared.
  std::optional<Position> compared_at;

  bool is_clean() const { return caught.count() == 0; }
};

/// The subject of a finding about one event.
std::string subject_of(Position position);

}  // namespace meshledger::inspect
