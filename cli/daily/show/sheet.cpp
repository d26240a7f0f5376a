#include "cli/daily/show/sheet.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/ranges.h>

#include "cli/daily/wording.hpp"
#include "platform/formats/gist.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/ids.hpp"

namespace meshledger::cli {
namespace {

constexpr std::size_t lines_quoted = 20;

std::vector<Sheet::Step> latest_of(std::vector<Sheet::Step> steps) {
  std::ranges::stable_sort(steps, {}, &Sheet::Step::position);
  steps.erase(steps.begin(),
              steps.end() - std::min(std::ssize(steps), std::ptrdiff_t{steps_shown}));
  return steps;
}

/// `value` after `label`, and wrapped in its own column.
std::string labelled(const Style& style, const std::string& label, std::size_t label_width,
                     const std::string& value) {
  const std::string margin(label_width + 4, ' ');
  return fmt::format("  {}{}", style.paint({label, Tone::faint}),
                     style.wrapped(value, margin).substr(width_of(label) + 2));
}

/// A long text keeps its start and its end, where an error's cause tends to be.
std::string quotation(const Style& style, const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream wrapped{style.wrapped(trimmed(without_colours(text)), quotation_margin)};
  for (std::string line; std::getline(wrapped, line);) lines.push_back(line + '\n');
  if (lines.size() > lines_quoted + 1) {
    const auto note = fmt::format("{} more lines; --json has them", lines.size() - lines_quoted);
    constexpr auto half = static_cast<std::ptrdiff_t>(lines_quoted / 2);
    const auto gap = lines.erase(lines.begin() + half, lines.end() - half);
    lines.insert(gap, style.wrapped({note, Tone::faint}, "  … "));
  }
  return fmt::to_string(fmt::join(lines, ""));
}

std::string history_text(const Style& style, const Sheet& sheet) {
  const auto steps = latest_of(sheet.history);
  std::string text;
  if (const auto earlier = sheet.earlier_steps + sheet.history.size() - steps.size(); earlier > 0) {
    text += style.wrapped(
        {counted(earlier, "earlier step") + "; `meshledger inspect timeline` has all", Tone::faint},
        "  ");
  }
  std::size_t width = 0;
  for (const auto& step : steps) width = std::max(width, style.clock(step.time).size());
  for (const auto& step : steps) text += labelled(style, style.clock(step.time), width, step.text);
  return text;
}

}  // namespace

std::string Sheet::text(const Style& style) const {
  const auto short_id = kind == "commit" ? first_characters(id, 12) : short_form(id);
  auto page = style.table({{{kind + ' ' + short_id, Tone::heading}, name, state_span(state)}});
  std::size_t width = 0;
  for (const auto& [label, value] : facts)
    width = std::max(width, value.empty() ? 0 : label.size());
  for (const auto& [label, value] : facts)
    page += value.empty() ? "" : labelled(style, label, width, value);

  const auto add = [&](const std::string& heading, const std::string& body) {
    if (!body.empty()) page += fmt::format("\n{}\n{}", style.paint({heading, Tone::heading}), body);
  };
  for (const auto& [heading, words] : quotations)
    add(heading, is_blank(words) ? "" : quotation(style, words));
  for (const auto& [heading, rows] : tables) add(heading, style.table(rows, "  "));
  add("History", history_text(style, *this));
  std::string next;
  for (const auto& command : commands) next += style.command(command, "  ");
  add("Next", next);
  return page;
}

JsonObject Sheet::json() const {
  JsonArray steps;
  for (const auto& [position, time, text] : latest_of(history))
    steps.emplace_back(object_of({{"position", position.index}, {"time", time}, {"text", text}}));
  const auto earlier = earlier_steps + history.size() - steps.size();
  return object_of({{"kind", kind},
                    {"id", id},
                    {"name", name},
                    {"state", state},
                    {"details", details},
                    {"history", std::move(steps)},
                    {"earlier_steps", earlier}});
}

}  // namespace meshledger::cli
