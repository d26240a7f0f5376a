#include "cli/daily/run/run_display.hpp"

#include <algorithm>

#include <fmt/ranges.h>
#include <unistd.h>

#include "cli/output/console.hpp"
#include "cli/output/style.hpp"
#include "inspect/views/runs/tree.hpp"
#include "mesh/budgets/standing.hpp"
#include "platform/formats/terminal.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {
namespace {

/// A line that wrapped would spoil the count by which a frame is erased.
constexpr std::string_view stop_wrapping = "\x1b[?7l";
constexpr std::string_view resume_wrapping = "\x1b[?7h";

bool is_newsworthy(TaskPhase phase) {
  return mesh::has_ended(phase) || phase == TaskPhase::running || phase == TaskPhase::approving ||
         phase == TaskPhase::offered || phase == TaskPhase::claimed ||
         phase == TaskPhase::waiting_provider;
}

}  // namespace

Display::Display(const eventlog::Log& log, mesh::Run run)
    : log_{log},
      run_{std::move(run)},
      is_terminal_{isatty(STDOUT_FILENO) == 1},
      next_{run_.terms.position} {
  const auto goal = run_.terms.goal.value_or(Goal{}).statement;
  print(printable_lines(cut(goal.content(), limits::status_characters)) +
        printable_lines(fmt::format("Run {}", run_.id())));
}

void Display::update() {
  if (!is_terminal_) {
    print(news());
    return;
  }
  const auto lines = frame();
  print(
      fmt::format("{}{}{}\n{}", erasure(), stop_wrapping, fmt::join(lines, "\n"), resume_wrapping));
  drawn_lines_ = lines.size();
}

void Display::finish() {
  auto text = is_terminal_ ? erasure() : news() + '\n';
  for (const auto& line : inspect::tree_of(mesh::History{log_.read()}, run_.graph, log_.now()))
    text += line.text + '\n';
  print(text);
}

std::string Display::news() {
  const auto snapshot = log_.read();
  std::string text;
  for (; next_ < snapshot.end(); next_ = next_.next()) {
    const auto event = snapshot.event(next_, Reading::typed_fields);
    if (const auto* charge = std::get_if<UsageCharged>(&event.body))
      text += budget_news(snapshot, *charge);
    const auto* move = std::get_if<TaskMoved>(&event.body);
    if (move == nullptr || move->run != run_.id() || !is_newsworthy(move->to)) continue;
    const mesh::History then{snapshot, next_.next()};
    text += inspect::news_of(then, mesh::Task::known(then, move->task, Reading::with_text)) + '\n';
  }
  return text;
}

std::string Display::budget_news(const eventlog::Snapshot& log, const UsageCharged& charge) const {
  std::string text;
  if (std::ranges::count(charge.balances, Account::of(run_.id()), &Balance::account) == 0)
    return text;
  for (const auto& standing : mesh::crossings_at(mesh::History{log}, next_))
    text += fmt::format("Note: {}.\n", mesh::describe(standing));
  return text;
}

std::vector<std::string> Display::frame() const {
  const auto now = log_.now();
  const auto snapshot = log_.read();
  const mesh::History history{snapshot};
  const auto tree = inspect::tree_of(history, run_.graph, now);
  // The count below the tree, and the cursor, take a line each.
  const auto room = std::max(ScreenSize::of_output().rows, std::size_t{3}) - 2;
  const auto busy =
      static_cast<std::size_t>(std::ranges::count(tree, true, &inspect::TreeLine::is_busy));
  std::vector<std::string> lines;
  for (auto spare = room - std::min(room, busy); const auto& [text, is_busy] : tree) {
    if (lines.size() == room || (!is_busy && spare == 0)) continue;
    spare -= is_busy ? 0 : 1;
    lines.push_back(text);
  }
  auto progress = inspect::progress_of(history, run_.graph);
  for (const auto& standing : mesh::standings_over(history, run_.id(), now))
    progress += fmt::format(". Spent {} ({}%)", standing.figures(), standing.percent());
  lines.push_back(progress + ". Ctrl-C cancels.");
  return lines;
}

std::string Display::erasure() const {
  return drawn_lines_ == 0 ? "" : fmt::format("\r\x1b[{}A\x1b[J", drawn_lines_);
}

}  // namespace meshledger::cli
