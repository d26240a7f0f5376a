#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "inspect/verify/checks.hpp"
#include "schema/events.hpp"

namespace meshledger::inspect {

/// Kept small, since a report may list a million.
class Finding {
 public:
  Finding(Check check, std::string_view subject, std::string_view detail);

  Check check() const { return check_; }
  /// The event or row.
  std::string_view subject() const { return std::string_view{text_}.substr(0, subject_size_); }
  /// What was expected, and what was found.
  std::string_view detail() const { return std::string_view{text_}.substr(subject_size_); }

 private:
  Check check_;
  std::size_t subject_size_;
  std::string text_;
};

/// The findings of one class. All are counted, and the first so many are kept.
class Findings {
 public:
  explicit Findings(std::size_t most_kept) : most_kept_{most_kept} {}

  template <class... Values>
  void add(Check check, std::string_view subject, fmt::format_string<Values...> detail,
           Values&&... values) {
    if (++count_ > most_kept_) return;
    kept_.emplace_back(check, subject, fmt::format(detail, std::forward<Values>(values)...));
  }

  /// Puts `earlier` before these.
  void prepend(Findings earlier);

  std::uint64_t count() const { return count_; }
  const std::deque<Finding>& kept() const { return kept_; }

 private:
  std::size_t most_kept_;
  std::uint64_t count_ = 0;
  std::deque<Finding> kept_;
};

/// What a finding is about, by which a reader can look it up.
struct Referent {
  /// The narrowest comes first.
  enum class Kind : std::uint8_t { council, message, agent, fleet };

  Kind kind{};
  std::string id;
  FleetId fleet;

  std::string_view noun() const;
};

/// Something that a verification cannot rule out.
struct BlindSpot {
  std::string_view id;
  std::string_view detail;
};

struct LogFacts {
  /// The log's first so many events.
  struct Prefix {
    /// Recomputed from the leaves.
    Digest root;
    /// Of the last of them.
    Time time;
  };

  std::optional<LedgerId> ledger{};
  Position end{};
  /// Recomputed from the leaves, unless some are missing.
  std::optional<Digest> root{};
  std::uint64_t imported = 0;
  std::uint64_t redactions = 0;
  /// The keys that signed runs of the tests, in hex, each with its first.
  std::map<std::string, Position> test_keys{};
  /// How many events the projections reflected, if they were compared.
  std::optional<Position> compared_at{};
  /// By where they end, for each checkpoint that lies before any gap.
  std::map<Position, Prefix> prefixes{};
  /// How many events the longest checkpoint that holds vouches for.
  std::optional<Position> proven_until{};
  /// Where checkpoints that hold were found.
  std::vector<std::string> checkpoint_places{};
  /// If the log is a copy, and its original has a longer checkpoint, the end of that.
  std::optional<Position> original_end{};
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
  std::vector<BlindSpot> undetectable() const;

  /// By subject, for the first findings of each class.
  std::map<std::string, Referent, std::less<>> referents;

  Counts counts;
  /// Absent for one of MeshFleet's ledgers.
  std::optional<LogFacts> log;

  bool is_clean() const { return caught.count() == 0; }
  /// How many of the first events are proven to be all there, and unchanged.
  std::optional<Position> complete_until() const {
    return log && is_clean() ? log->proven_until : std::nullopt;
  }
  /// The time of the last of those.
  std::optional<Time> complete_as_of() const;
};

/// The subject of a finding about one event.
std::string subject_of(Position position);

}  // namespace meshledger::inspect
