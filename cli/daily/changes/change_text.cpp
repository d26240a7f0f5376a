#include "cli/daily/changes/change_text.hpp"

#include <ranges>

#include "approvals/proofs/evidence_views.hpp"
#include "mesh/approvers/rules.hpp"
#include "platform/formats/gist.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/checkout.hpp"
#include "schema/json/test_results.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {
namespace {

std::string titled(const Style& style, const std::string& title, const std::string& body) {
  return body.empty() ? "" : style.wrapped({title, Tone::heading}) + body;
}

std::string quotation(const Style& style, std::string_view text) {
  return is_blank(text) ? "" : style.wrapped({std::string{text}}, quotation_margin);
}

Tone tone_of_verdict(std::string_view verdict) {
  if (verdict == "approved") return Tone::good;
  return verdict == "declined" ? Tone::bad : Tone::warning;
}

std::string rest_of(std::size_t count, std::string_view noun) {
  const auto listed = static_cast<std::size_t>(limits::listed_in_view);
  if (count <= listed) return "";
  return fmt::format("  and {}\n", counted(count - listed, fmt::format("more {}", noun)));
}

std::string commit_list(const Style& style, const std::vector<git::Commit>& commits) {
  std::vector<Row> rows;
  for (const auto& commit : commits | std::views::take(limits::listed_in_view))
    rows.push_back({{approvals::short_commit(commit.id), Tone::faint}, {commit.subject}});
  if (rows.empty()) return "";
  return style.table(rows, "  ") + rest_of(commits.size(), "commit");
}

std::string file_list(const Style& style, const std::vector<git::FileChange>& files) {
  std::vector<Row> rows;
  for (const auto& file : files | std::views::take(limits::listed_in_view)) {
    const auto lines = [&file](char sign, std::size_t count) {
      return file.is_binary ? "" : fmt::format("{}{}", sign, count);
    };
    rows.push_back({{std::string{file.status()}, Tone::faint},
                    {file.old_path ? *file.old_path + " → " + file.path : file.path},
                    {file.is_binary ? "binary" : lines('+', file.added), Tone::good},
                    {lines('-', file.removed), Tone::bad}});
  }
  if (rows.empty()) return "  No file has changed.\n";
  return style.table(rows, "  ") + rest_of(files.size(), "file");
}

std::string test_list(const Style& style, const projections::Assessment& assessment) {
  const auto& run = assessment.tests;
  if (!run) return "";
  std::string text;
  const auto add = [&](const TestResult& result) {
    const bool is_old = std::ranges::count(assessment.failing_on_base, result.name) > 0;
    text += style.wrapped({describe(result) + (is_old ? "; it fails on the base too" : ""),
                           result.has_passed() ? Tone::good : Tone::bad},
                          "  ");
  };
  if (run->setup && !run->setup->has_passed()) add(*run->setup);
  std::ranges::for_each(run->results, add);
  const auto title = fmt::format("Tests, on commit {}{}", approvals::short_commit(run->commit),
                                 run->sandbox == Sandbox::off ? ", without a sandbox" : "");
  return titled(style, title, text) + describe_failures(style, *run);
}

std::string review_list(const Style& style, const std::vector<projections::Review>& reviews) {
  std::string text;
  for (const auto& review : reviews) {
    text += style.table({{{"agent " + short_form(review.reviewer.str())},
                          {review.runtime, Tone::faint},
                          {std::string{review.verdict}, tone_of_verdict(review.verdict)}}},
                        "  ") +
            quotation(style, review.findings.value_or(""));
  }
  return text;
}

std::string describe_vote(const Style& style, const mcp::ChangeVote& vote) {
  std::vector<Row> rows;
  std::string notes;
  for (const auto& stance : vote.stances) {
    const auto& ballot = stance.ballot;
    const auto name =
        mesh::approver_label(AgentId{stance.name}, stance.approver && stance.approver->is_machine);
    rows.push_back({{name},
                    {std::string{stance.verdict()}, tone_of_verdict(stance.verdict())},
                    {stance.is_required ? "required" : ""},
                    {ballot ? style.time(ballot->time) : "", Tone::faint},
                    {ballot && !ballot->seal ? "NOT SIGNED" : "", Tone::warning}});
    if (ballot && ballot->note)
      notes += quotation(style, fmt::format("{}: {}", name, ballot->note->content()));
  }
  const auto title =
      fmt::format("Council {}: {}, with a quorum of {}", short_form(vote.terms.council.str()),
                  vote.is_moot ? "superseded" : name_of(vote.status), vote.terms.quorum);
  return titled(style, title, style.table(rows, "  ") + notes);
}

}  // namespace

std::string describe_request(const Style& style, const mcp::ChangeRecord& record) {
  return titled(style, "Request", quotation(style, cut(record.request, limits::remark_bytes)));
}

std::string describe_content(const Style& style, const mcp::ChangeContent& content) {
  std::string left_out;
  for (const auto& path : content.left_out() | std::views::take(limits::listed_in_view))
    left_out += style.table({{{path}}}, "  ");
  return titled(style, "Commits", commit_list(style, content.commits())) +
         titled(style, content.has_uncommitted_work() ? "Files, with uncommitted work" : "Files",
                file_list(style, content.files())) +
         titled(style, "NOT SHOWN: uncommitted, and too large, too many or a repository",
                left_out + rest_of(content.left_out().size(), "file"));
}

std::string describe_evidence(const Style& style, const mcp::ChangeRecord& record) {
  auto text = test_list(style, record.assessment) +
              titled(style, "Reviews", review_list(style, record.assessment.reviews));
  for (const auto& vote : record.approvals) text += describe_vote(style, vote);
  return text + describe_landing(style, record);
}

std::string describe_failures(const Style& style, const TestsRan& run) {
  constexpr std::size_t most_lines = 20;
  std::string text;
  const auto add = [&](const TestResult& result) {
    if (result.has_passed()) return;
    const auto lines = git::lines_in(without_colours(result.output_end.content()));
    std::string end;
    for (const auto& line :
         lines | std::views::drop(lines.size() - std::min(lines.size(), most_lines)))
      end += line + '\n';
    text += titled(style, "The end of the output of " + result.name, quotation(style, end));
  };
  if (run.setup) add(*run.setup);
  std::ranges::for_each(run.results, add);
  return text;
}

std::string describe_landing(const Style& style, const mcp::ChangeRecord& record) {
  if (!record.landing) return "";
  const auto& [terms, state] = *record.landing;
  auto stage = std::string{name_of(state.stage)};
  std::ranges::replace(stage, '_', ' ');
  if (state.stage == LandingStage::landed)
    stage += " as " + approvals::short_commit(state.result.value_or(""));
  if (state.pull_request) stage += ", in " + *state.pull_request;
  if (const auto& queue = record.queue)
    stage += fmt::format(", number {} of {} in the queue", queue->place, queue->length);
  return style.wrapped({fmt::format("Landing on {}: {}", terms.target, stage), Tone::heading}) +
         (state.note ? quotation(style, state.note->content()) : "");
}

std::string fitted(const Style& style, const std::string& text) {
  if (!style.is_terminal()) return text;
  std::string result;
  for (const auto& line : git::lines_in(text)) {
    if (width_of(line) <= style.width()) {
      result += line + '\n';
    } else if (line.starts_with(quotation_margin)) {
      result += quotation(style, line.substr(quotation_margin.size()));
    } else {
      const auto indent = std::min(line.find_first_not_of(' '), quotation_margin.size());
      constexpr std::size_t hanging = 2;
      result +=
          style.wrapped({line.substr(indent)}, std::string(indent + hanging, ' ')).substr(hanging);
    }
  }
  return result;
}

}  // namespace meshledger::cli
