#include <boost/algorithm/string.hpp>

#include "cli/approvals/remote/remote_vote.hpp"
#include "cli/daily/changes/change_text.hpp"
#include "cli/daily/changes/git_display.hpp"
#include "cli/output/console.hpp"
#include "cli/subject.hpp"
#include "mcp/changes/change_json.hpp"
#include "mesh/runs/keys.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::cli {
namespace {

mcp::ChangeId change_named(Workspace& workspace, const std::string& word) {
  const auto subject =
      subject_named(workspace, word, {NameKind::agent, NameKind::council, NameKind::task});
  if (subject.kind == NameKind::agent) return AgentId{subject.id};
  if (subject.kind == NameKind::council) return MessageId{subject.id};
  const auto move =
      mesh::History{workspace.log().read()}.last(mesh::keys::moves(TaskId{subject.id}));
  if (!move || !move->agent)
    throw CommandRefused{fmt::format("no worker has begun the task {}, so it has no change", word)};
  return *move->agent;
}

/// Tabs stay, as they steer nothing, and so that the patch can still be applied.
std::string printable_with_tabs(std::string_view line) {
  std::vector<std::string> pieces;
  boost::split(pieces, line, boost::is_any_of("\t"));
  for (auto& piece : pieces) piece = printable(piece);
  return boost::join(pieces, "\t");
}

std::string text_of_change(const CliArguments& args, const mcp::ChangeRecord& record,
                           GitDisplay& display) {
  const auto& style = display.style();
  const mcp::ChangeContent content{record, args.settings.environment};
  const auto title = cut(record.title, limits::preview_characters);
  auto text = style.table({{{"Change:", Tone::faint},
                            {title, Tone::heading},
                            {record.is_in_progress ? "still at work" : "", Tone::warning}}}) +
              describe_request(style, record) + describe_content(style, content) +
              describe_evidence(style, record) + fitted(style, describe(content.flagged()));
  if (args.has("--stat") || content.files().empty()) return text;
  text += '\n';
  content.read_patch([&](std::size_t /*file*/, std::string_view line) {
    text += display.paint(printable_with_tabs(line));
    return true;
  });
  return text;
}

/// The ledger is closed again before anybody reads, which may take long.
mcp::ChangeRecord own_record_named(const CliArguments& args, const std::string& word) {
  Workspace workspace{args.settings, Workspace::IfAbsent::use_an_empty_one};
  auto record = value_or_throw(mcp::record_of(workspace.log(), change_named(workspace, word)));
  if (const auto clone = args.find("--repo")) record.checkout = *clone;
  return record;
}

/// A proposal of another machine's ledger takes a fetch to find, so this machine's comes first.
mcp::ChangeRecord record_named(const CliArguments& args) {
  const auto word = args.find("WHAT").value_or("");
  const auto is_known_here = [&] {
    Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
    return find_subject(workspace, word, {NameKind::agent, NameKind::council, NameKind::task})
        .has_value();
  };
  const bool is_here = own_ledger_of(args) && is_known_here();
  auto proposal = is_here ? std::nullopt : record_in_clone(args, word);
  return proposal ? *std::move(proposal) : own_record_named(args, word);
}

int run_diff(const CliArguments& args) {
  const auto record = record_named(args);
  if (args.has("--json")) {
    auto content = mcp::json_of_content(record, args.settings.environment);
    const bool is_shown = !has_member(content, "absence");
    print_json(object_of({{"content", std::move(content)}}, mcp::json_of(record)));
    return is_shown ? exit_status::success : exit_status::negative;
  }
  GitDisplay display{args.settings.environment, system_time()};
  std::string text;
  try {
    text = text_of_change(args, record, display);
  } catch (const std::runtime_error& fault) {
    throw CommandRefused{fmt::format("the change cannot be shown: {}", fault.what())};
  }
  if (args.has("--no-pager")) {
    print(text);
  } else {
    display.page(text);
  }
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::diff() {
  using enum Parameter::Takes;
  return {
      .name = "diff",
      .summary = "Show an agent's or a council's change",
      .details =
          "While a worker is at work, this includes the files that it has not committed. "
          "The pager and the colours are git's, from your own configuration.",
      .examples = {"meshledger diff builder"},
      .parameters = {{.name = "WHAT",
                      .help = "An agent or its branch, a council or a task",
                      .takes = exactly_one,
                      .offers = {NameKind::agent, NameKind::council, NameKind::task}},
                     {.name = "--stat", .help = "Leave out the patch", .takes = nothing},
                     {.name = "--no-pager", .help = "Print without git's pager", .takes = nothing},
                     {.name = "--repo",
                      .placeholder = "DIR",
                      .help = "A clone to read the commits from. By default the change's own"},
                     json_flag()},
      .run = run_diff};
}

}  // namespace meshledger::cli
