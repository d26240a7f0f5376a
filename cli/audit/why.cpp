#include <map>

#include <fmt/ranges.h>

#include "approvals/proofs/evidence_views.hpp"
#include "cli/command_line.hpp"
#include "cli/daily/wording.hpp"
#include "cli/output/console.hpp"
#include "cli/workspace.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"

namespace meshledger::cli {
namespace {

std::string joined_by_commas(const std::vector<std::string>& items) {
  return fmt::format("{}", fmt::join(items, ", "));
}

/// On one line, so that none of its lines can pass for the program's.
std::string quotation_of(std::string_view words) {
  constexpr std::size_t most_characters = 300;
  auto line = trimmed(words);
  std::ranges::replace(line, '\n', ' ');
  return fmt::format("\"{}\"", cut(line, most_characters));
}

std::string headline_of(const Style& style, const Json& part) {
  if (member_of(part, "commit").is_null()) return "not committed yet";
  const auto& landed = member_of(part, "landed");
  return fmt::format("commit {} {}, {}", approvals::short_commit(text_at(part, "commit")),
                     quotation_of(text_at(part, "subject")),
                     landed.is_null() ? "made " + style.relative(time_at(part, "committed_at"))
                                      : fmt::format("landed on {} {}", text_at(landed, "target"),
                                                    style.relative(time_at(landed, "timestamp"))));
}

std::string lines_in_words(const Json& part) {
  constexpr std::size_t most_ranges = 4;
  std::vector<std::string> words;
  std::string path;
  std::int64_t rest = as_integer(member_of(part, "line_count"));
  for (const auto& range : items_in(member_of(part, "ranges"))) {
    if (words.size() == most_ranges) break;
    const auto first = as_integer(member_of(range, "first"));
    const auto last = as_integer(member_of(range, "last"));
    const bool is_same_file = std::exchange(path, text_at(range, "path")) == text_at(range, "path");
    words.push_back(fmt::format("{}{}{}", is_same_file ? "" : path + ':', first,
                                last > first ? fmt::format("-{}", last) : ""));
    rest -= last - first + 1;
  }
  if (rest > 0) words.push_back(fmt::format("and {} more", rest));
  return joined_by_commas(words);
}

std::string writer_in_words(const Json& part) {
  const auto kind = text_at(part, "author_kind");
  if (kind == "unknown") return "unknown";
  if (kind == "person")
    return member_of(part, "git_author").is_null() ? "a person"
                                                   : text_at(part, "git_author") + " (a person)";
  std::vector details{text_at(part, "host"), text_at(part, "model")};
  std::erase(details, "");
  return fmt::format("{} ({})", text_at(part, "agent"), joined_by_commas(details));
}

/// As in "unit, lint: passed on this tree".
std::string tests_in_words(const JsonArray& tests) {
  if (tests.empty()) return "no run on record";
  std::map<std::string, std::vector<std::string>> names_by_status;
  for (const auto& test : tests)
    names_by_status[state_span(text_at(test, "status")).text].push_back(text_at(test, "name"));
  std::vector<std::string> groups;
  groups.reserve(names_by_status.size());
  for (const auto& [status, names] : names_by_status)
    groups.push_back(fmt::format("{}: {}", joined_by_commas(names), status));
  return fmt::format("{} on {}", fmt::join(groups, "; "), text_at(tests.front(), "ran_on"));
}

std::string approvers_in_words(const JsonArray& approvals) {
  const std::map<std::string, std::string_view> proofs{
      {"", "claimed, not signed"}, {"key", "signed"}, {"ssh", "SSH key"}};
  std::vector<std::string> words;
  std::size_t reviews = 0;
  for (const auto& approval : approvals) {
    const auto role = text_at(approval, "role");
    const auto kind = text_at(approval, "key_kind");
    reviews += role == "reviewer" ? 1U : 0U;
    auto voter = fmt::format("{} ({}{})", text_at(approval, "voter"),
                             role == "person" || kind.empty() ? "" : role + ", ",
                             proofs.contains(kind) ? proofs.at(kind) : kind);
    if (role != "reviewer" && std::ranges::count(words, voter) == 0)
      words.push_back(std::move(voter));
  }
  if (reviews > 0) words.push_back(counted(reviews, "agent review"));
  return words.empty() ? "nobody on record" : joined_by_commas(words);
}

std::string part_in_words(const Style& style, const Json& part, bool names_lines) {
  auto text = style.paint({headline_of(style, part), Tone::heading}) + '\n';
  const auto add = [&](std::string_view label, const std::string& words) {
    constexpr std::size_t label_width = 13;
    // The label takes the place of the first line's margin.
    text += style.paint({fmt::format("{:<{}}", label, label_width), Tone::faint}) +
            style.wrapped(words, std::string(label_width, ' ')).substr(label_width);
  };
  if (names_lines) add("lines", lines_in_words(part));
  add("written by", writer_in_words(part));
  const auto basis = text_at(part, "basis");
  add(basis == "none" ? "because" : basis, text_at(part, "reason"));
  if (member_of(part, "prompt").is_string()) add("asked", quotation_of(text_at(part, "prompt")));
  for (const auto& prompt : items_in(member_of(part, "earlier_prompts")))
    add("before that", quotation_of(text_in(prompt)));
  for (const auto& message : items_in(member_of(part, "seen"))) {
    add("had seen",
        fmt::format("{}{}: {}", text_at(message, "from"),
                    member_of(message, "assurance") == "authenticated" ? "" : " (claimed)",
                    quotation_of(text_at(message, "payload"))));
  }
  if (member_of(part, "commit").is_null()) return text;
  add("tested", tests_in_words(items_in(member_of(part, "tests"))));
  add("approved by", approvers_in_words(items_in(member_of(part, "approvals"))));
  return text;
}

std::string explanation_in_words(const Style& style, const Json& answer) {
  const auto total = as_integer(member_of(answer, "total_lines"));
  const auto& others = items_in(member_of(answer, "others"));
  auto text = part_in_words(style, answer, total > 1);
  for (const auto& part : others) text += '\n' + part_in_words(style, part, true);
  if (others.empty()) return text;
  const auto omitted = as_integer(member_of(answer, "omitted"));
  return text + fmt::format("\nAgents wrote {} of the {} lines.{}\n",
                            as_integer(member_of(answer, "agent_lines")), total,
                            omitted > 0
                                ? fmt::format(" `meshledger blame FILE` has the {} left out here.",
                                              counted(omitted, "part"))
                                : "");
}

int run_why(const CliArguments& args) {
  Workspace workspace{args.settings, Workspace::IfAbsent::use_an_empty_one};
  workspace.join_as_named();
  const Json answer =
      workspace.call("why", object_of({{"subject", args.find("SUBJECT").value_or("")}}));
  if (args.has("--json")) {
    print_json(answer);
  } else {
    print(explanation_in_words(Style{args.settings.environment, workspace.log().now()}, answer));
  }
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::why() {
  return {.name = "why",
          .summary = "Say who wrote a line or a commit, why, and who approved it",
          .details =
              "It follows a line through amends, rebases, squashes, renames and reindentation. If "
              "it does not know, it says so.",
          .examples = {"meshledger why src/upload.c:42", "meshledger why src/upload.c:42-60",
                       "meshledger why HEAD --json"},
          .parameters = {{.name = "SUBJECT",
                          .help = "FILE:LINE, FILE:LINE-LINE or a commit",
                          .takes = Parameter::Takes::exactly_one},
                         json_flag()},
          .run = run_why};
}

}  // namespace meshledger::cli
