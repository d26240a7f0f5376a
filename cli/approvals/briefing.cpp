#include "cli/approvals/briefing.hpp"

#include "approvals/proofs/evidence_views.hpp"
#include "cli/approvals/change_report.hpp"
#include "cli/approvals/evidence.hpp"
#include "cli/approvals/excerpt.hpp"
#include "cli/daily/changes/change_text.hpp"
#include "cli/daily/changes/git_display.hpp"
#include "mcp/changes/voting.hpp"
#include "mesh/councils/seats.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/git/checkout.hpp"
#include "workers/repositories/repository_names.hpp"

namespace meshledger::cli {
namespace {

/// The one that --repo names, or else the repository in which the change was proposed, if it is on
/// this machine. Otherwise the current folder.
Path checkout_of(const CliArguments& args, Workspace& workspace, const CouncilOpened& terms) {
  if (const auto named = args.find("--repo")) return *named;
  const auto repository = mesh::repository_of(mesh::History{workspace.log().read()}, terms);
  if (!repository || repository == workspace.repository()) return ".";
  const auto folder = workers::folder_of(workspace.log(), *repository);
  return is_directory(folder) ? folder : ".";
}

/// Reads the patch from the repository. Throws unless it is exactly what a ballot would sign.
Excerpt patch_of(const CliArguments& args, const Path& checkout, const Change& change) {
  Excerpt excerpt;
  mcp::read_signed_patch({checkout, args.settings.environment}, change,
                         std::bind_front(&Excerpt::add, &excerpt));
  return excerpt;
}

std::string describe_council(const Style& style, const mesh::History& history,
                             const approvals::CouncilEvidence& evidence,
                             const mesh::Council& council) {
  const auto labels = approvals::agent_labels(history, council.terms);
  const auto when = std::bind_front(&Style::time, &style);
  auto text =
      describe_proposal(evidence, labels, when) + describe_votes(evidence, council, labels, when);
  for (const auto& machine : mesh::machines_in(history, council.terms))
    text += printable_lines(fmt::format("The voter {} is a machine.", machine));
  return fitted(style, text);
}

/// Says so if an approval would be in vain.
std::string warnings_for(const std::optional<std::string>& why_not_counted, const Change& change) {
  std::string text;
  if (why_not_counted)
    text += printable(fmt::format("The gate will NOT count this approval: {}.", *why_not_counted)) +
            '\n';
  if (const auto& branch = change.pushed_to) {
    text += printable_lines(fmt::format(
        "This commit is on {} already, so an audit will not count this approval.", *branch));
  }
  return text;
}

/// What git shows of a change, which goes before the proposal and after it.
struct ShownChange {
  std::string patch;
  std::string summary;
};

ShownChange show_change(const CliArguments& args, const mcp::ChangeRecord& record,
                        const Change& change, bool approves, GitDisplay& display) try {
  const auto excerpt = patch_of(args, record.checkout, change);
  const auto& style = display.style();
  ShownChange shown{.patch = "",
                    .summary = describe_content(style, {record, args.settings.environment}) +
                               fitted(style, excerpt.notes())};
  for (const auto& line : git::lines_in(excerpt.text())) shown.patch += display.paint(line);
  return shown;
} catch (const std::runtime_error& fault) {
  if (approves) {
    throw CommandRefused{
        fmt::format("the change cannot be shown, so it cannot be approved: {}; name a clone that "
                    "has the commit with --repo",
                    fault.what())};
  }
  return {.patch = "",
          .summary = display.style().wrapped(
              {fmt::format("The change cannot be shown: {}", fault.what())})};
}

}  // namespace

std::string briefing_for(const CliArguments& args, Workspace& workspace,
                         const approvals::CouncilEvidence& evidence, const mesh::Council& council,
                         const ApproverEnrolled& voter, bool approves) {
  const auto& log = workspace.log();
  const auto& terms = council.terms;
  const bool is_moot = mesh::is_moot(mesh::History{log.read()}, terms.council);
  if (!terms.change) {
    return '\n' +
           describe_council({args.settings.environment, log.now()}, mesh::History{log.read()},
                            evidence, council) +
           '\n' + (is_moot ? "Nothing waits for this council any more.\n" : "");
  }

  auto record = value_or_throw(mcp::record_of(log, terms.council));
  record.checkout = checkout_of(args, workspace, terms);
  GitDisplay display{args.settings.environment, log.now()};
  const auto shown = show_change(args, record, *terms.change, approves, display);
  const auto& style = display.style();
  const ChangeReport report{record.checkout, args.settings.environment, terms, *terms.change};
  const auto snapshot = log.read();
  const mesh::History history{snapshot};
  std::string warnings =
      is_moot ? "This council has been superseded, and no landing waits for it any more.\n" : "";
  if (approves) warnings += warnings_for(report.why_not_counted(history, voter), *terms.change);
  return fmt::format(
      "{}\n{}\n{}{}{}{}", shown.patch, describe_council(style, history, evidence, council),
      shown.summary, is_moot ? "" : describe_landing(style, record),
      report.text(style, snapshot, own_key_of(args, snapshot)), fitted(style, warnings));
}

std::string briefing_for(const CliArguments& args, const approvals::EvidenceSource& published,
                         const approvals::CouncilEvidence& evidence, const mesh::Council& council,
                         const ApproverEnrolled& voter, bool approves) {
  const auto& terms = council.terms;
  const auto change = terms.change.value_or(Change{});
  const mcp::ChangeRecord record{
      .title = "", .checkout = repository_in(args), .base = change.base, .commit = change.commit};
  GitDisplay display{args.settings.environment, system_time()};
  const auto shown = show_change(args, record, change, approves, display);
  const auto& style = display.style();
  const ChangeReport report{record.checkout, args.settings.environment, terms, change};
  const auto heading = printable_lines(fmt::format(
      "Council {} on {}\nProposed by {} at {}, with a quorum of {}",
      short_form(terms.council.str()), approvals::describe(change),
      short_form(terms.proposer.str()), style.time(evidence.events.front().time), terms.quorum));
  const auto votes = describe_votes(evidence, council, {}, std::bind_front(&Style::time, &style));
  return fmt::format(
      "{}\n{}\n{}{}{}", shown.patch, fitted(style, heading + votes), shown.summary,
      report.text(style, published),
      approves ? fitted(style, warnings_for(report.why_not_counted(voter), change)) : "");
}

}  // namespace meshledger::cli
