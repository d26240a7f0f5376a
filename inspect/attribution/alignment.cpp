#include "inspect/attribution/alignment.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "schema/limits.hpp"

namespace meshledger::inspect {
namespace {

/// The weight that a run of lines needs, and that a line needs which stands between two such runs.
/// tests/binary/inspect/attribution.test.mjs measures what comes of them.
constexpr std::size_t least_run_weight = 14;
constexpr std::size_t least_line_weight = 10;

/// A hunk with its neighbours, and where in the file each of those lines has been found.
struct PlacedHunk {
  explicit PlacedHunk(const Hunk& hunk)
      : lines{hunk.before}, first_added{lines.size()}, end_added{first_added + hunk.added.size()} {
    lines.insert(lines.end(), hunk.added.begin(), hunk.added.end());
    lines.insert(lines.end(), hunk.after.begin(), hunk.after.end());
    places.resize(lines.size());
  }

  bool is_added(std::size_t index) const { return index >= first_added && index < end_added; }

  Fingerprints lines;
  std::size_t first_added;
  std::size_t end_added;
  std::vector<std::optional<std::size_t>> places;
};

/// Consecutive lines of a hunk that the file has too.
struct CommonRun {
  PlacedHunk* hunk = nullptr;
  std::size_t index = 0;
  std::size_t line = 0;
  std::size_t length = 0;
  std::size_t weight = 0;
};

/// A line of a hunk, and its place in the file.
struct Pin {
  std::size_t index = 0;
  std::size_t line = 0;
};

class Aligner {
 public:
  Aligner(const FileEdited& edit, const IndexedFile& file)
      : file_{file}, hunks_{edit.hunks.begin(), edit.hunks.end()} {}

  Alignment run() && {
    std::vector<CommonRun> runs;
    for (auto& hunk : hunks_) find_runs(hunk, runs);
    std::ranges::stable_sort(runs, std::greater{}, &CommonRun::weight);
    for (const auto& each : runs) place_run(each);

    std::size_t found = 0;
    std::size_t all = 0;
    for (auto& hunk : hunks_) {
      place_lone_lines(hunk);
      doubt_twins_above(hunk);
      all += hunk.places.size();
      for (const auto& place : hunk.places) {
        found += place ? 1U : 0U;
        alignment_.weight += place ? file_.weight_of(*place) : 0;
      }
    }
    alignment_.coverage = static_cast<double>(found) / static_cast<double>(std::max(all, 1UL));
    return std::move(alignment_);
  }

 private:
  /// A run is sought only from a rare line, which keeps the search linear.
  void find_runs(PlacedHunk& hunk, std::vector<CommonRun>& runs) const {
    constexpr std::size_t most_places = 16;
    const auto& lines = file_.lines().fingerprints;
    std::unordered_map<std::size_t, std::size_t> end_by_shift;
    for (std::size_t seed = 0; seed < hunk.lines.size(); ++seed) {
      const auto places = file_.places_of(hunk.lines[seed]);
      if (places.size() > most_places) continue;
      for (const auto place : places) {
        auto& end = end_by_shift[place - seed];
        if (seed < end) continue;
        CommonRun found{.hunk = &hunk, .index = seed, .line = place};
        while (found.index > 0 && found.line > 0 &&
               hunk.lines[found.index - 1] == lines[found.line - 1])
          --found.index, --found.line;
        for (end = found.index;
             end < hunk.lines.size() && found.line + found.length < lines.size() &&
             hunk.lines[end] == lines[found.line + found.length];
             ++end)
          found.weight += file_.weight_of(found.line + found.length++);
        runs.push_back(found);
      }
    }
  }

  bool is_free(const PlacedHunk& hunk, Pin pin) const {
    return !hunk.places[pin.index] && !(hunk.is_added(pin.index) && taken_.contains(pin.line));
  }

  /// Only what heavier runs have left of it counts.
  void place_run(const CommonRun& run) {
    auto& hunk = *run.hunk;
    std::vector<Pin> pins;
    std::size_t weight = 0;
    std::size_t witnesses = 0;
    for (std::size_t step = 0; step < run.length; ++step) {
      const Pin pin{.index = run.index + step, .line = run.line + step};
      if (!is_free(hunk, pin)) continue;
      pins.push_back(pin);
      weight += file_.weight_of(pin.line);
      witnesses += file_.weight_of(pin.line) > 0 ? 1U : 0U;
    }
    // A neighbour that is found alone still shows where the hunk lies.
    const bool has_added =
        std::ranges::any_of(pins, [&](Pin pin) { return hunk.is_added(pin.index); });
    if (weight < least_run_weight || (witnesses < 2 && has_added)) return;
    for (const auto pin : pins) {
      const auto above = pin.index - run.index;
      place(hunk, pin,
            std::min(above, limits::context_lines) +
                std::min(run.length - above - 1, limits::context_lines));
    }
  }

  void place(PlacedHunk& hunk, Pin pin, std::size_t fit) {
    hunk.places[pin.index] = pin.line;
    if (!hunk.is_added(pin.index)) return;
    taken_.insert(pin.line);
    alignment_.placements.push_back({.line = pin.line, .is_sure = true, .fit = fit});
  }

  void place_lone_lines(PlacedHunk& hunk) {
    std::vector<std::optional<Pin>> next(hunk.lines.size() + 1);
    for (auto index = hunk.lines.size(); index-- > 0;) {
      const auto& line = hunk.places[index];
      next[index] = line ? Pin{.index = index, .line = *line} : next[index + 1];
    }
    std::optional<Pin> previous;
    for (std::size_t index = 0; index < hunk.end_added; ++index) {
      if (!hunk.places[index] && hunk.is_added(index))
        place_lone_line(hunk, index, previous, next[index]);
      if (const auto& line = hunk.places[index]) previous = {.index = index, .line = *line};
    }
  }

  /// A line whose own neighbours have been changed must lie where the nearest found lines say.
  void place_lone_line(PlacedHunk& hunk, std::size_t index, std::optional<Pin> above,
                       std::optional<Pin> below) {
    const auto all = file_.places_of(hunk.lines[index]);
    const bool is_enclosed = above && below && above->line < below->line;
    const std::span places = is_enclosed ? std::span{std::ranges::upper_bound(all, above->line),
                                                     std::ranges::lower_bound(all, below->line)}
                                         : all;
    constexpr std::size_t most_places = 4;
    if (places.size() > most_places) return;
    for (const auto line : places) {
      if (taken_.contains(line)) continue;
      const auto drift = [&](const std::optional<Pin>& pin) {
        return pin ? std::abs(
                         static_cast<std::ptrdiff_t>((line - pin->line) - (index - pin->index)))
                   : PTRDIFF_MAX;
      };
      const bool is_telling = places.size() == 1 && file_.weight_of(line) >= least_line_weight;
      const bool is_near =
          std::min(drift(above), drift(below)) <= std::ptrdiff_t{limits::context_lines};
      if ((is_telling && (is_enclosed || is_near)) || (drift(above) == 0 && drift(below) == 0)) {
        place(hunk, {.index = index, .line = line}, 0);
        return;
      }
      if (is_telling || is_enclosed) alignment_.placements.push_back({.line = line});
    }
  }

  /// If a hunk ends as the lines above it do, git may take those for the new ones.
  void doubt_twins_above(const PlacedHunk& hunk) {
    for (std::size_t back = 1; back <= hunk.first_added && hunk.lines[hunk.first_added - back] ==
                                                               hunk.lines[hunk.end_added - back];
         ++back) {
      if (const auto& line = hunk.places[hunk.first_added - back])
        alignment_.placements.push_back({.line = *line});
    }
  }

  const IndexedFile& file_;
  std::vector<PlacedHunk> hunks_;
  std::set<std::size_t> taken_;
  Alignment alignment_;
};

}  // namespace

IndexedFile::IndexedFile(std::string_view content) : lines_{content} {
  for (std::size_t line = 0; line < lines_.size(); ++line)
    places_[lines_.fingerprints[line]].push_back(line);
}

std::span<const std::size_t> IndexedFile::places_of(Fingerprint fingerprint) const {
  const auto found = places_.find(fingerprint);
  return found == places_.end() ? std::span<const std::size_t>{} : found->second;
}

std::size_t IndexedFile::weight_of(std::size_t line) const {
  constexpr std::size_t of_edge = 8;
  constexpr std::size_t of_uniqueness = 4;
  constexpr std::size_t counted_characters = 30;
  if (line == 0 || line + 1 == lines_.size()) return of_edge;
  const auto length = std::min(lines_.essences[line].size(), counted_characters);
  if (length == 0) return 0;
  const auto copies = places_of(lines_.fingerprints[line]).size();
  return 1 + (copies == 1 ? length + of_uniqueness : length / copies);
}

Alignment Alignment::of(const FileEdited& edit, const IndexedFile& file) {
  return Aligner{edit, file}.run();
}

}  // namespace meshledger::inspect
