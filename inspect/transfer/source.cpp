#include "inspect/transfer/source.hpp"

#include <stdexcept>

#include "inspect/meshfleet/database.hpp"
#include "inspect/transfer/event_lines.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::inspect {
namespace {

constexpr std::size_t telling_bytes = 64 * limits::kibibyte;

}  // namespace

auto Source::naming_faults(const auto& read) const {
  try {
    return read();
  } catch (const std::invalid_argument& fault) {
    throw std::invalid_argument{fmt::format("{}: {}", name_.string(), fault.what())};
  }
}

Source::Source(const Path& file) : name_{file}, file_{file} {
  if (!is_regular_file(file)) {
    const auto content = read_whole_file(file, limits::document_bytes);
    file_ = spool_.emplace().path() / "source";
    write_file(file_, content);
  }
  format_ = naming_faults([this] { return recognise(); });
}

Source::Format Source::recognise() const {
  const auto start = read_file(file_, telling_bytes);
  if (start.starts_with("SQLite format 3")) return Format::database;
  auto text = without_byte_order_mark(start);
  if (is_blank(text)) throw std::invalid_argument{"it is empty"};
  text.remove_prefix(text.find_first_not_of(" \t\r\n"));
  if (name_.extension() == ".mdb")
    throw std::invalid_argument{
        "it is a file, and a ledger is a folder; name the folder that contains it"};
  if (!text.starts_with('{')) {
    throw std::invalid_argument{
        "it is not a ledger: neither an SQLite database, nor a JSON object in UTF-8"};
  }

  const auto first_line = parse_json(text.substr(0, text.find('\n')));
  if (!first_line) return text.starts_with(R"({"position")") ? Format::event_lines : Format::json;
  if (member_of(*first_line, "event").is_string()) {
    throw std::invalid_argument{
        "it is MeshFleet's event log, not its ledger; name agent-mesh.db instead"};
  }
  return member_of(*first_line, "bytes").is_string() ? Format::event_lines : Format::json;
}

Document Source::read_document() const {
  return naming_faults([this] {
    if (format_ == Format::database) return Document{read_meshfleet_database(file_)};
    auto json = parse_ledger_json(read_whole_file(file_, limits::document_bytes));
    if (!json) throw std::invalid_argument{json.error()};
    return Document{std::move(*json)};
  });
}

void Source::read_events(const Path& folder, const Progress& progress) const {
  naming_faults([&] { read_event_lines(file_, folder, progress); });
}

}  // namespace meshledger::inspect
