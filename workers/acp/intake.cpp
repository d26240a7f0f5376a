#include "workers/acp/intake.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace meshledger::workers::acp {
namespace {

const Json& type_of_update(const Json& message) {
  return member_at(message, {"params", "update", "sessionUpdate"});
}

std::string line_with_text(Json piece, const std::string& text) {
  piece["params"]["update"]["content"]["text"] = text;
  return to_text(piece) + '\n';
}

}  // namespace

std::string PieceMasker::pass(std::string_view bytes) {
  lines_.add(bytes);
  return masked_lines();
}

std::string PieceMasker::finish() {
  lines_.finish();
  auto rest = masked_lines();
  return rest + end_text();
}

std::string PieceMasker::masked_lines() {
  std::string text;
  while (const auto line = lines_.next()) {
    text += line->is_oversized ? fmt::format("(a line of more than {} MiB)\n",
                                             limits::line_bytes / limits::mebibyte)
                               : masked(line->text);
  }
  return text;
}

std::string PieceMasker::masked(std::string_view line) {
  const auto parsed = parse_javascript_json(line);
  const Json message = parsed ? *parsed : Json();
  const auto& type = type_of_update(message);
  const auto words = string_in(member_at(message, {"params", "update", "content", "text"}));
  auto text = type == type_of_update(last_piece_) || type == "usage_update" ? "" : end_text();
  if (!words) return text.append(line) + '\n';
  last_piece_ = message;
  return text + line_with_text(message, masker_.pass(*words));
}

std::string PieceMasker::end_text() {
  if (last_piece_.is_null()) return "";
  const auto rest = masker_.finish();
  auto piece = std::exchange(last_piece_, nullptr);
  return rest.empty() ? "" : line_with_text(std::move(piece), rest);
}

std::optional<std::string> FloodDetector::count(std::string_view bytes) {
  if (const auto now = Instant::clock::now(); now >= period_end_) {
    period_end_ = now + limits::flood_period;
    lines_ = bytes_ = 0;
  }
  lines_ += static_cast<std::size_t>(std::ranges::count(bytes, '\n'));
  bytes_ += bytes.size();
  if (lines_ <= limits::flood_lines && bytes_ <= limits::flood_bytes) return std::nullopt;
  return fmt::format("flooded its output, with more than {} lines or {} MiB in {} s",
                     limits::flood_lines, limits::flood_bytes / limits::mebibyte,
                     limits::flood_period.count());
}

}  // namespace meshledger::workers::acp
