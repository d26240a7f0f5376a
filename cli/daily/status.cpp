#include <functional>
#include <span>

#include "cli/approvals/remote/remote_ledger.hpp"
#include "cli/command_line.hpp"
#include "cli/daily/mailbox.hpp"
#include "cli/daily/wording.hpp"
#include "cli/output/console.hpp"
#include "platform/formats/gist.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::cli {
namespace {

/// A list under a heading, which can be shortened from its end.
struct StatusSection {
  std::string title;
  /// The lines of so many of the first items.
  std::function<std::string(std::size_t count)> lines_of;
  std::size_t size = 0;
  /// How many more there are than the tool has listed.
  std::size_t unlisted = 0;
  std::size_t shown = size;
};

/// Lays out what the tool catch_up says of a repository.
class StatusScreen {
 public:
  StatusScreen(const Style& style, const JsonObject& status, bool shows_all)
      : style_{style}, status_{status}, shows_all_{shows_all} {}

  std::string text() const {
    std::vector sections{needs(), table("At work", "working", &StatusScreen::agent),
                         table("Runs", "runs", &StatusScreen::run),
                         table("Landing queue", "landings", &StatusScreen::landing),
                         table("Claims", "claims", &StatusScreen::claim)};
    sections.at(1).unlisted = count_at(status_, "more_workers");
    const auto footer = mail() + style_.wrapped({cost(), Tone::faint});
    // The command and the next prompt take a line each.
    if (!shows_all_) fit(sections, ScreenSize::of_output().rows, 2 + lines_in(footer));
    std::string text;
    for (const auto& section : sections) text += text_of(section);
    if (!text.empty()) return text + footer;
    return "Nobody is at work, and nothing is stuck. To start an agent:\n" +
           style_.command("do \"WHAT IS TO BE DONE\"", "  ") + footer;
  }

 private:
  static std::size_t lines_in(const std::string& text) {
    return static_cast<std::size_t>(std::ranges::count(text, '\n'));
  }

  static std::size_t count_at(const JsonObject& object, std::string_view key) {
    return unsigned_in(member_of(object, key)).value_or(0);
  }

  /// Shortens the list that shows most, until all fit or each is down to one item.
  void fit(std::vector<StatusSection>& sections, std::size_t rows, std::size_t taken) const {
    for (auto& section : sections) section.shown = std::min(section.shown, rows);
    for (;;) {
      auto lines = taken;
      for (const auto& section : sections) lines += lines_in(text_of(section));
      // Among equals the last gives way, so what needs a person stays longest.
      auto& longest =
          *std::ranges::max_element(sections.rbegin(), sections.rend(), {}, &StatusSection::shown);
      if (lines <= rows || longest.shown <= 1) return;
      --longest.shown;
    }
  }

  std::string text_of(const StatusSection& section) const {
    if (section.size == 0) return "";
    const auto all = section.size + section.unlisted;
    const auto note = fmt::format(" ({} of {}{})", section.shown, all,
                                  section.shown < section.size ? "; --all shows more" : "");
    return fmt::format("{}{}\n{}", style_.paint({section.title, Tone::heading}),
                       section.shown < all ? style_.paint({note, Tone::faint}) : "",
                       section.lines_of(section.shown));
  }

  StatusSection needs() const {
    const std::span items{items_in(member_of(status_, "needs_you"))};
    const auto lines_of = [this, items](std::size_t count) {
      std::string text;
      for (const auto& need : items.first(count)) text += problem(need);
      return text;
    };
    return {.title = "Needs you", .lines_of = lines_of, .size = items.size()};
  }

  StatusSection table(std::string title, std::string_view key,
                      Row (StatusScreen::*row_of)(const Json&) const) const {
    const std::span items{items_in(member_of(status_, key))};
    const auto lines_of = [this, items, row_of](std::size_t count) {
      std::vector<Row> rows;
      for (const auto& item : items.first(count)) rows.push_back((this->*row_of)(item));
      return style_.table(rows, "  ");
    };
    return {.title = std::move(title), .lines_of = lines_of, .size = items.size()};
  }

  std::string mail() const {
    const auto unread = count_at(status_, "unread_messages");
    if (unread == 0) return "";
    return fmt::format("{} in your inbox: {}\n", counted(unread, "message"),
                       style_.paint({"meshledger inbox", Tone::command}));
  }

  std::string problem(const Json& need) const {
    const auto kind = text_at(need, "kind");
    auto text = style_.table({{state_span(kind),
                               text_at(need, "subject"),
                               {style_.relative(time_at(need, "time")), Tone::faint}}},
                             "  ");
    const auto detail = text_at(need, "detail");
    if (kind == "question") {
      text += style_.wrapped(shows_all_ ? detail : gist_of(detail, style_.width()), "    ");
    } else if (!detail.empty()) {
      text += style_.table({{detail}}, "    ");
    }
    return text + "    " + style_.paint({text_at(need, "command"), Tone::command}) + '\n';
  }

  std::string age_of(const Json& item) const {
    return rough_duration(style_.now() - time_at(item, "since"));
  }

  Row agent(const Json& item) const {
    auto doing = text_at(item, "doing");
    if (member_of(item, "state") == "joined") {
      doing = fmt::format("{}{}active {}", doing, doing.empty() ? "" : ", ",
                          style_.relative(time_at(item, "last_active_at")));
    }
    return {id_span(item, "agent_id"), text_at(item, "name"), state_span(text_at(item, "state")),
            age_of(item), doing};
  }

  Row run(const Json& item) const {
    return {id_span(item, "run_id"), text_at(item, "title"), age_of(item),
            text_at(item, "progress")};
  }

  Row landing(const Json& item) const {
    const std::string address{text_at(item, "pull_request")};
    const auto number = address.empty() ? "" : "#" + address.substr(address.rfind('/') + 1);
    return {id_span(item, member_of(item, "agent_id").is_null() ? "landing_id" : "agent_id"),
            fmt::format("{} onto {}", text_at(item, "what"), text_at(item, "target")),
            state_span(text_at(item, "status")), age_of(item), number};
  }

  Row claim(const Json& item) const {
    return {text_at(item, "path"),
            text_at(item, "holder"),
            {"ends " + style_.relative(time_at(item, "expires_at")), Tone::faint},
            text_at(item, "reason")};
  }

  std::string cost() const {
    const auto& today = member_of(status_, "today");
    const auto count = [&](std::string_view key) {
      return integer_in(member_of(today, key)).value_or(0);
    };
    const CostSum cost{.known = count("cost_micro_usd"),
                       .is_partial = count("unpriced_attempts") > 0};
    const auto tokens = count("input_tokens") + count("output_tokens");
    if (cost.known == 0 && tokens == 0) return "Today: no cost reported.";
    return fmt::format("Today: {}.", cost_in_words(cost, tokens));
  }

  const Style& style_;
  const JsonObject& status_;
  bool shows_all_;
};

void point_to_remote_ledger(const Style& style, const landing::PushedTarget& target) {
  if (target.fault) warn(*target.fault);
  if (!target.ledger_key()) return;
  print(style.wrapped({"This repository's ledger is on another machine. To see what waits there "
                       "for your vote:"}) +
        style.command("pending", "  "));
}

int run_status(const CliArguments& args) {
  Workspace workspace{args.settings, Workspace::IfAbsent::use_an_empty_one};
  workspace.join_as_named();
  auto status = workspace.call("catch_up", object_of({{"section", "status"}}));
  set_member(status, "unread_messages", Mailbox{workspace, args}.count_others());
  if (args.has("--json")) {
    print_json(status);
  } else {
    const Style style{args.settings.environment, workspace.log().now()};
    print(StatusScreen{style, status, args.has("--all")}.text());
    if (!own_ledger_of(args)) point_to_remote_ledger(style, pushed_target_in(args));
  }
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::status() {
  return {.name = "status",
          .summary = "Show what needs you, who is doing what, and today's cost",
          .details =
              "It tells of this repository, or outside any of the whole ledger. Each problem comes "
              "with the command that deals with it. Claims and the landing queue follow.",
          .examples = {"meshledger status"},
          .parameters = {{.name = "--all",
                          .help = "Do not cut the lists to fit one screen",
                          .takes = Parameter::Takes::nothing},
                         json_flag()},
          .run = run_status};
}

}  // namespace meshledger::cli
