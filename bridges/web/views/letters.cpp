#include "projections/queries/letters.hpp"

#include "bridges/web/views/views.hpp"
#include "platform/formats/json/json.hpp"
#include "schema/limits.hpp"

namespace meshledger::web {
namespace {

JsonObject letter_json(const projections::LetterRow& letter, std::string_view text) {
  return object_of({{"position", letter.position},
                    {"id", letter.id},
                    {"from", letter.sender},
                    {"to", letter.recipient},
                    {"type", letter.type},
                    {"reply_to", letter.reply_to},
                    {"automatic", letter.automatic},
                    {"was_found", letter.was_found},
                    {"filed_at", letter.filed_at},
                    {"read_at", letter.read_at},
                    {"subject", letter.subject},
                    {"text", text}});
}

}  // namespace

View letters_view(const Sources& sources, std::optional<Position> before,
                  std::optional<Position> chosen) {
  auto rows = sources.store.ask(projections::letters_before, before, limits::listed_in_view + 1);
  std::optional<std::uint64_t> older;
  if (std::ssize(rows) > limits::listed_in_view) {
    rows.pop_back();
    older = rows.back().position;
  }
  JsonArray letters;
  for (const auto& row : rows)
    letters.emplace_back(letter_json(row, preview_of(row.body.value_or(""))));
  auto view = object_of({{"letters", std::move(letters)}, {"older", older}});
  if (!chosen) return view;

  const auto whole = sources.store.ask(projections::letter_at, *chosen);
  if (!whole) return refuse(Refusal::not_found, "there is no such letter");
  return object_of({{"chosen", letter_json(*whole, whole->body.value_or(""))}}, std::move(view));
}

}  // namespace meshledger::web
