#include "inspect/corpus/corpus.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>

#include <fmt/ranges.h>

#include "inspect/corpus/forger.hpp"
#include "schema/limits.hpp"

namespace meshledger::inspect::corpus {
namespace {

/// Each as "severity check subject".
using Lines = std::multiset<std::string>;

constexpr std::array<std::string_view, 5> changes{"records", "sql", "overwrite", "rewrite",
                                                  "damage"};
constexpr std::array<std::string_view, 8> particulars{
    "id", "about", "class", "findings", "checkpoint", "kept", "keep_tables", "event"};

Json json_in(const Path& file) {
  auto json = parse_json(read_whole_file(file, limits::line_bytes));
  if (!json) throw std::invalid_argument{fmt::format("{}: {}", file.string(), json.error())};
  return std::move(*json);
}

Lines lines_of(const CaseResult& examination) {
  constexpr std::string_view event = "event ";
  const auto& [report, labels] = examination;
  Lines lines;
  for (const auto* findings : {&report.caught, &report.anomalies}) {
    for (const auto& finding : findings->kept()) {
      std::string subject{finding.subject()};
      const auto index = subject.starts_with(event)
                             ? from_decimal<std::size_t>(subject.substr(event.size()))
                             : std::nullopt;
      if (index && *index < labels.size()) subject = std::string{event} + labels[*index];
      lines.insert(fmt::format("{} {} {}", findings == &report.caught ? "error" : "warning",
                               finding.check().id(), subject));
    }
  }
  return lines;
}

std::optional<std::string> difference_of(const Lines& expected, const Lines& found) {
  if (expected == found) return std::nullopt;
  std::vector<std::string> missing;
  std::vector<std::string> unexpected;
  std::ranges::set_difference(expected, found, std::back_inserter(missing));
  std::ranges::set_difference(found, expected, std::back_inserter(unexpected));
  return fmt::format("missing {}, unexpected {}", missing, unexpected);
}

std::string_view class_of(const Report& report) {
  if (!report.is_clean()) return "caught";
  return report.anomalies.count() > 0 ? "anomaly" : "undetectable";
}

class Runner {
 public:
  explicit Runner(const Path& folder)
      : ledger_{json_in(folder / "ledger.json")}, records_(json_in(folder / "records.json")) {
    results_.push_back({.group = "baseline",
                        .id = "ledger",
                        .failure = difference_of({}, lines_of(verify_ledger_case(ledger_, {})))});
    results_.push_back({.group = "baseline",
                        .id = "records",
                        .failure = difference_of({}, lines_of(verify_records_case(records_, {})))});
  }

  void run_file(const Path& file) {
    const auto cases = json_in(file);
    if (!cases.is_array())
      throw std::invalid_argument{fmt::format("{} should be an array of cases", file.string())};
    for (const auto& each : as_array(cases)) {
      auto& result =
          results_.emplace_back(Result{.group = std::string{text_in(member_of(each, "class"))},
                                       .id = std::string{text_in(member_of(each, "id"))}});
      try {
        check_form(each);
        result.failure = run_case(each);
      } catch (const std::exception& fault) {
        result.failure = fmt::format("it cannot be carried out: {}", fault.what());
      }
    }
  }

  std::vector<Result> finish() && {
    for (const auto& [id, meaning] : checks) {
      results_.push_back({.group = "coverage", .id = std::string{id}});
      if (!covered_.contains(id)) results_.back().failure = "no passing case covers this check";
    }
    return std::move(results_);
  }

 private:
  void check_form(const Json& each) {
    if (!member_of(each, "findings").is_array() ||
        !ids_.emplace(text_in(member_of(each, "id"))).second) {
      throw std::invalid_argument{"a case needs its findings, and an id of its own"};
    }
    int declared = 0;
    for (const auto& member : as_object(each)) {
      const std::string_view key = member.first;
      if (std::ranges::count(changes, key) > 0 && !member.second.is_null()) {
        ++declared;
      } else if (std::ranges::count(particulars, key) == 0) {
        throw std::invalid_argument{fmt::format("a case has no '{}'", key)};
      }
    }
    if (declared != 1)
      throw std::invalid_argument{
          fmt::format("a case declares one of {}", fmt::join(changes, ", "))};
  }

  std::optional<std::string> run_case(const Json& each) {
    const auto& edits = member_of(each, "records");
    const auto examination =
        edits.is_null() ? verify_ledger_case(ledger_, each) : verify_records_case(records_, edits);
    Lines expected;
    for (const auto& line : items_in(member_of(each, "findings"))) expected.emplace(text_in(line));
    if (auto difference = difference_of(expected, lines_of(examination))) return difference;

    const auto& report = examination.report;
    if (text_in(member_of(each, "class")) != class_of(report))
      return fmt::format("its class is {}", class_of(report));
    for (const auto* findings : {&report.caught, &report.anomalies}) {
      for (const auto& finding : findings->kept()) covered_.insert(finding.check().id());
    }
    return std::nullopt;
  }

  Script ledger_;
  Json records_;
  std::vector<Result> results_;
  std::set<std::string> ids_;
  std::set<std::string_view> covered_;
};

}  // namespace

std::vector<Result> run(const Path& folder) {
  Runner runner{folder};
  std::set<Path> files;
  for (const auto& entry : std::filesystem::directory_iterator{folder / "cases"}) {
    if (entry.path().extension() == ".json") files.insert(entry.path());
  }
  for (const auto& file : files) runner.run_file(file);
  return std::move(runner).finish();
}

}  // namespace meshledger::inspect::corpus
