#include "approvals/proofs/evidence_views.hpp"
#include "cli/command_line.hpp"
#include "cli/daily/wording.hpp"
#include "cli/output/console.hpp"
#include "cli/repository_scope.hpp"
#include "inspect/attribution/explanation.hpp"
#include "mcp/changes/attributed_checkout.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"

namespace meshledger::cli {
namespace {

Span author_span(const Json& line) {
  constexpr std::size_t longest_name = 24;
  const auto kind = text_at(line, "author_kind");
  if (kind == "agent") return {cut(text_at(line, "agent"), longest_name), Tone::good};
  if (kind == "unknown") return {kind, Tone::faint};
  return member_of(line, "git_author").is_null() ? "a person"
                                                 : cut(text_at(line, "git_author"), longest_name);
}

/// The code is never cut, so the columns before it are laid out here.
std::string blame_in_words(const Style& style, const JsonArray& lines) {
  constexpr std::size_t longest_prompt = 28;
  std::vector<Row> rows;
  std::array<std::size_t, 3> widths{};
  for (const auto& line : lines) {
    const auto prompt = trimmed(text_at(line, "prompt"));
    const auto& row = rows.emplace_back(
        Row{{approvals::short_commit(text_at(line, "commit")), Tone::faint},
            author_span(line),
            {cut(prompt.substr(0, prompt.find('\n')), longest_prompt), Tone::faint}});
    for (std::size_t column = 0; column < widths.size(); ++column)
      widths.at(column) = std::max(widths.at(column), width_of(printable(row[column].text)));
  }
  std::string text;
  const auto digits = fmt::formatted_size("{}", lines.size());
  for (std::size_t place = 0; place < lines.size(); ++place) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      const auto& cell = rows[place][column];
      if (widths.at(column) > 0)
        text += style.paint(cell) +
                std::string(widths.at(column) - width_of(printable(cell.text)) + 2, ' ');
    }
    auto code = text_at(lines[place], "text");
    if (code.ends_with('\r')) code.pop_back();
    text += printable_lines(fmt::format("{:>{}}) {}", place + 1, digits, code));
  }
  return text;
}

int run_blame(const CliArguments& args) {
  Workspace workspace{args.settings, Workspace::IfAbsent::use_an_empty_one};
  const auto here = std::filesystem::current_path();
  const auto checkout = mcp::attributed_checkout(workspace.log(), here, args.settings.environment);
  require_in_scope(workspace, checkout.repository);
  const Style style{args.settings.environment, workspace.log().now()};
  const auto log = workspace.log().read();
  inspect::Attributor attributor{mesh::History{log}, checkout};
  const Json answer =
      inspect::blame(attributor, {.directory = here}, args.find("FILE").value_or(""));
  if (args.has("--json")) {
    print_json(answer);
  } else {
    print(blame_in_words(style, items_in(member_of(answer, "lines"))));
  }
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::blame() {
  return {.name = "blame",
          .summary = "Show a file with each line's commit, author and prompt",
          .details = "`meshledger why FILE:LINE` says more of one line.",
          .examples = {"meshledger blame src/upload.c"},
          .parameters = {{.name = "FILE",
                          .help = "A text file of this repository",
                          .takes = Parameter::Takes::exactly_one},
                         json_flag()},
          .run = run_blame};
}

}  // namespace meshledger::cli
