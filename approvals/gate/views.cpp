#include "approvals/gate/views.hpp"

#include <ranges>
#include <set>

#include <fmt/ranges.h>

#include "approvals/proofs/evidence_views.hpp"
#include "platform/formats/csv.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/time_text.hpp"
#include "schema/json/test_results.hpp"

namespace meshledger::approvals {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t longest_subject = 50;

std::string listed(const auto& items) { return fmt::format("{}", fmt::join(items, ", ")); }

std::string describe(const LaterCouncil& later) {
  return fmt::format(
      "council {} was {} at {}", short_form(later.council.str()),
      later.status == CouncilStatus::open ? "opened" : meshledger::name_of(later.status),
      format_time(later.time));
}

/// As in "unit passed" or "lint failed (flaky, no sandbox)".
std::string in_brief(const TestResult& result, const TestsRan& run) {
  Words marks;
  if (result.is_flaky()) marks.emplace_back("flaky");
  if (run.sandbox == Sandbox::off) marks.emplace_back("no sandbox");
  return fmt::format("{} {}{}", result.name, meshledger::name_of(result.status),
                     marks.empty() ? "" : fmt::format(" ({})", listed(marks)));
}

std::string in_brief(const Reviews& reviews) {
  const auto approving = count_approving(reviews);
  Words parts;
  if (approving > 0) parts.push_back(fmt::format("{} approved", approving));
  if (approving < reviews.size())
    parts.push_back(fmt::format("{} declined", reviews.size() - approving));
  return listed(parts);
}

/// A decision with all its approvals merged, as one row shows it.
struct Summary {
  explicit Summary(const GateDecision& decision)
      : status{decision.rejection ? "UNAPPROVED" : "APPROVED"},
        reviews{in_brief(decision.reviews)} {
    for (const auto& run : decision.tests) {
      for (const auto& result : run.results) tests.push_back(in_brief(result, run));
    }
    if (decision.rejection) reason = decision.rejection->reason;
    for (const auto& council : decision.later) later.push_back(describe(council));
    if (decision.is_before_policy) {
      status = "BEFORE_POLICY";
      reason = "before the policy";
    }
    if (reason) return;
    if (decision.is_plain_merge) how.emplace("merged");
    if (!decision.is_plain_merge && decision.approvals.empty()) how.emplace("checked");
    for (const auto& approval : decision.approvals) {
      councils.push_back(approval.change_council.council.str());
      if (approval.fit != Approval::Fit::exact || !decision.is_plain_merge)
        how.emplace(name_of(approval.fit));
      for (const auto& [name, signed_approval] : approval.approvers) {
        approvers.insert(label_of(name, signed_approval));
        approved_at = std::max(approved_at, std::optional{signed_approval.time});
      }
    }
  }

  /// For the last column of a table.
  std::string remarks() const {
    const auto verdict = reason.value_or(listed(how));
    return later.empty() ? verdict : fmt::format("{}; later: {}", verdict, listed(later));
  }

  std::string status;
  std::string reviews;
  Words tests;
  /// Absent exactly when the commits are approved.
  std::optional<std::string> reason;
  Words later;
  std::set<std::string> approvers;
  std::set<std::string> how;
  Words councils;
  /// The time of the last approving ballot.
  std::optional<Time> approved_at;
};

std::string describe(const Approval& approval) {
  const auto change = approvals::describe(approval.change_council.change);
  Words approvers;
  for (const auto& [name, signed_approval] : approval.approvers)
    approvers.push_back(label_of(name, signed_approval));
  return fmt::format("by {} in council {}, on {}{}", listed(approvers),
                     short_form(approval.change_council.council.str()), change,
                     approval.fit == Approval::Fit::exact
                         ? ""
                         : fmt::format("; {} since, with the same patch", name_of(approval.fit)));
}

Json json_of(const Approval& approval) {
  JsonArray approvers;
  for (const auto& [name, signed_approval] : approval.approvers) {
    approvers.emplace_back(object_of({{"name", name},
                                      {"is_machine", signed_approval.is_machine},
                                      {"approved_at", signed_approval.time}}));
  }
  return object_of({{"message_id", approval.change_council.council},
                    {"fit", name_of(approval.fit)},
                    {"change", approvals::json_of(approval.change_council.change)},
                    {"approvers", std::move(approvers)}});
}

JsonArray json_of(const Reviews& reviews) {
  JsonArray items;
  for (const auto& [council, reviewer, approves, time] : reviews) {
    items.emplace_back(object_of({{"message_id", council},
                                  {"agent_id", reviewer},
                                  {"approve", approves},
                                  {"timestamp", time}}));
  }
  return items;
}

/// Why the policy's `paths` apply, with no clause twice.
Words rules_of(const GateDecision& decision) {
  Words clauses;
  for (const auto& match : decision.demands.matches) {
    if (auto clause = approvals::describe(match); std::ranges::count(clauses, clause) == 0)
      clauses.push_back(std::move(clause));
  }
  return clauses;
}

JsonArray json_of(const std::vector<PathMatch>& matches) {
  JsonArray items;
  for (const auto& match : matches)
    items.emplace_back(object_of({{"match", match.pattern}, {"file", match.file}}));
  return items;
}

/// The first row has the headings.
void drop_if_blank(std::vector<Words>& rows, std::string_view heading) {
  const auto column = std::ranges::find(rows.front(), heading) - rows.front().begin();
  const auto is_blank = [&](const Words& row) { return row.begin()[column].empty(); };
  if (!std::all_of(rows.begin() + 1, rows.end(), is_blank)) return;
  for (auto& row : rows) row.erase(row.begin() + column);
}

std::string time_or_blank(std::optional<Time> time) { return time ? format_time(*time) : ""; }

std::optional<AgentShare> share_of(const AgentShares& shares, const git::Commit& commit) {
  const auto found = shares.find(commit.id);
  return found == shares.end() ? std::nullopt : std::optional{found->second};
}

/// Rounded down, so that 100% means every line.
std::string percentage_of(const std::optional<AgentShare>& share) {
  if (!share || share->added_lines == 0) return "";
  const auto percent = share->agent_lines * 100 / share->added_lines;
  return percent == 0 && share->agent_lines > 0 ? "<1%" : fmt::format("{}%", percent);
}

Json json_of_share(const std::optional<AgentShare>& share) {
  if (!share) return {};
  const auto [added, by_agents] = *share;
  return object_of(
      {{"added_lines", added},
       {"agent_lines", by_agents},
       {"share", static_cast<double>(by_agents) / static_cast<double>(std::max(added, 1UL))}});
}

}  // namespace

std::string explanation_of(const GateDecisions& decisions) {
  std::string text;
  for (const auto& decision : decisions) {
    const Summary summary{decision};
    for (const auto& commit : decision.commits) {
      text += printable(fmt::format("{:<10}  {}  {}", summary.status, short_commit(commit.id),
                                    cut(commit.subject, longest_subject))) +
              '\n';
    }
    const auto add = [&text](std::string_view line) {
      text += fmt::format("  {}\n", printable(line));
    };
    if (const auto& rejection = decision.rejection) {
      add(rejection->reason);
      add(rejection->remedy);
    } else if (decision.is_plain_merge) {
      add("as a clean merge, which adds nothing to the approved commits");
    }
    for (const auto& approval : decision.approvals) add(describe(approval));
    if (!decision.rejection) {
      for (const auto& rule : rules_of(decision)) add(rule);
    }
    for (const auto& run : decision.tests) add("tests: " + meshledger::describe(run));
    for (const auto& review : decision.reviews) {
      add(fmt::format("review: agent {} {} in council {}", short_form(review.reviewer.str()),
                      review.approves ? "approved" : "declined", short_form(review.council.str())));
    }
  }
  return text;
}

std::string table_of(const GateDecisions& decisions, const AgentShares& shares) {
  std::vector<Words> rows{{"COMMIT", "DATE (UTC)", "AUTHOR", "SUBJECT", "BY AGENTS", "APPROVED BY",
                           "TESTS", "REVIEWS", "HOW"}};
  std::size_t unapproved = 0;
  std::size_t exempt = 0;
  for (const auto& decision : decisions) {
    const Summary summary{decision};
    for (const auto& commit : decision.commits) {
      unapproved += decision.rejection ? 1U : 0U;
      exempt += decision.is_before_policy ? 1U : 0U;
      rows.push_back({short_commit(commit.id), format_time(commit.time),
                      cut(commit.author, longest_subject), cut(commit.subject, longest_subject),
                      percentage_of(share_of(shares, commit)),
                      decision.rejection ? summary.status : listed(summary.approvers),
                      listed(summary.tests), summary.reviews, summary.remarks()});
    }
  }
  drop_if_blank(rows, "BY AGENTS");
  drop_if_blank(rows, "TESTS");
  drop_if_blank(rows, "REVIEWS");
  return columns(rows) +
         fmt::format("\n{}, {}{} without approval.\n", counted(rows.size() - 1, "commit"),
                     exempt > 0 ? fmt::format("{} before the policy, ", exempt) : "", unapproved);
}

std::string csv_of(const GateDecisions& decisions, const AgentShares& shares) {
  auto text = csv_header(
      "commit,date_utc,author,subject,status,approved_by,approved_at_utc,how,councils,reason,"
      "arrived_by_utc,later_councils,tests,agent_reviews,policy_commit,added_lines,agent_lines");
  for (const auto& decision : decisions) {
    const Summary summary{decision};
    for (const auto& commit : decision.commits) {
      const auto share = share_of(shares, commit);
      const Words cells{commit.id,
                        format_time(commit.time),
                        commit.author,
                        commit.subject,
                        summary.status,
                        listed(summary.approvers),
                        time_or_blank(summary.approved_at),
                        listed(summary.how),
                        listed(summary.councils),
                        summary.reason.value_or(""),
                        time_or_blank(decision.arrived_by),
                        listed(summary.later),
                        listed(summary.tests),
                        summary.reviews,
                        decision.policy_commit.value_or(""),
                        share ? fmt::to_string(share->added_lines) : "",
                        share ? fmt::to_string(share->agent_lines) : ""};
      text += fmt::format("{}\r\n", fmt::join(cells | std::views::transform(csv_cell), ","));
    }
  }
  return text;
}

JsonObject json_of(const GateDecisions& decisions, const AgentShares& shares) {
  JsonArray rows;
  for (const auto& decision : decisions) {
    const Summary summary{decision};
    JsonArray councils;
    for (const auto& approval : decision.approvals) councils.push_back(json_of(approval));
    JsonArray later;
    for (const auto& [council, status, time] : decision.later)
      later.emplace_back(object_of({{"message_id", council}, {"status", status}, {"since", time}}));
    JsonArray tests;
    for (const auto& run : decision.tests) add_tests(tests, run);
    for (const auto& commit : decision.commits) {
      rows.emplace_back(object_of(
          {{"commit", commit.id},
           {"committed_at", commit.time},
           {"author", commit.author},
           {"subject", commit.subject},
           {"approved", !summary.reason},
           {"before_policy", decision.is_before_policy},
           {"approved_by", Words{summary.approvers.begin(), summary.approvers.end()}},
           {"how", Words{summary.how.begin(), summary.how.end()}},
           {"councils", councils},
           {"reason", summary.reason},
           {"arrived_by", decision.arrived_by},
           {"later_councils", later},
           {"tests", tests},
           {"reviews", json_of(decision.reviews)},
           {"paths", json_of(decision.demands.matches)},
           {"policy_commit", decision.policy_commit},
           {"written_by_agents", std::optional{json_of_share(share_of(shares, commit))}}}));
    }
  }
  return object_of({{"ok", are_approved(decisions)}, {"commits", std::move(rows)}});
}

}  // namespace meshledger::approvals
