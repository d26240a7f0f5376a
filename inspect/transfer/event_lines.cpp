#include "inspect/transfer/event_lines.hpp"

#include <stdexcept>

#include <fcntl.h>

#include "eventlog/draft.hpp"
#include "inspect/meshfleet/field.hpp"
#include "mesh/core/keys.hpp"
#include "platform/formats/json/index.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/os/lines.hpp"
#include "schema/errors.hpp"
#include "schema/json/event_json.hpp"
#include "schema/limits.hpp"

namespace meshledger::inspect {
namespace {

/// The path of the first field in which two readable forms differ, with their values there.
std::string difference_of(const Json& stated, const Json& stored, const std::string& path) {
  if (stated.is_object() && stored.is_object()) {
    const JsonIndex stated_members{as_object(stated)};
    const JsonIndex stored_members{as_object(stored)};
    for (const auto* side : {&stated, &stored}) {
      for (const auto& member : as_object(*side)) {
        const auto& key = member.first;
        const auto& one = stated_members.value_of(key);
        const auto& other = stored_members.value_of(key);
        if (key == "text" || key == "salt" || is_same_json(one, other)) continue;
        auto found =
            difference_of(one, other, path.empty() ? key : fmt::format("{}.{}", path, key));
        if (!found.empty()) return found;
      }
    }
    return "";
  }
  return fmt::format("{} is {}, but the event's bytes say {}", path,
                     cut(to_text(stated), limits::id_bytes),
                     cut(to_text(stored), limits::id_bytes));
}

/// Turns lines back into records, and checks that together they are the log that the first names.
class Restorer {
 public:
  Restorer(const Path& file, const Progress& progress)
      : file_{Descriptor::open(file, O_RDONLY)}, progress_{progress} {}

  /// Nothing at the end.
  std::optional<std::string> next() {
    const auto line = next_line();
    if (!line) {
      check_whole();
      return std::nullopt;
    }
    try {
      return restore(*line);
    } catch (const std::invalid_argument& fault) {
      reject(fault.what());
    } catch (const DamagedLedger& damage) {
      reject(damage.what());
    }
  }

 private:
  [[noreturn]] void reject(std::string_view fault) const {
    throw std::invalid_argument{fmt::format("line {}: {}", line_number_, fault)};
  }

  [[noreturn]] void contradict(Check check, std::string_view detail) const {
    throw AlteredExport{check, end_, fmt::format("line {}: {}", line_number_, detail)};
  }

  std::optional<std::string_view> next_line() {
    while (true) {
      while (const auto line = lines_.next()) {
        ++line_number_;
        if (line->is_oversized)
          reject(fmt::format("it is longer than the limit of {} bytes", limits::event_line_bytes));
        if (!is_blank(without_byte_order_mark(line->text))) return line->text;
      }
      if (has_ended_) return std::nullopt;
      std::string bytes;
      has_ended_ = file_.read_into(bytes) == 0;
      lines_.add(bytes);
      if (has_ended_) lines_.finish();
    }
  }

  std::string restore(std::string_view line) {
    auto json = parse_json(line);
    if (!json) throw std::invalid_argument{json.error()};
    const auto bytes = from_base64(text_in(member_of(*json, "bytes")));
    if (!bytes || bytes->empty())
      throw std::invalid_argument{"'bytes' should be the event in base64"};
    const auto stored = Record{encode_record(*bytes, {})}.event(Reading::typed_fields);
    if (stored.position != end_)
      contradict("event.missing", fmt::format("it is event {}", stored.position.index));
    if (end_.index == 0) read_promise(*json);
    as_object(*json).erase("bytes");

    const auto stated = event_from(*json);
    if (stated != stored) {
      contradict("event.hash_mismatch",
                 difference_of(readable_form_of(stated), readable_form_of(stored), ""));
    }
    tree_.extend(eventlog::hash_leaf(*bytes));
    end_ = end_.next();
    progress_(end_.index, promised_size_);
    return encode_record(*bytes, texts_in(stated.body));
  }

  void read_promise(Json& first) {
    const auto size = Field{first}["log"]["events"].integer(1);
    if (!size) throw std::invalid_argument{"'log' should say how many events there are"};
    promised_size_ = static_cast<std::uint64_t>(*size);
    promised_root_ = Field{first}["log"]["root"].text();
    as_object(first).erase("log");
  }

  void check_whole() const {
    if (end_.index < promised_size_) {
      throw std::invalid_argument{fmt::format(
          "it should have {} events, and has {}, so it is cut off", promised_size_, end_.index)};
    }
    if (tree_.root().hex() != promised_root_) {
      contradict("tree.hash_mismatch",
                 fmt::format("the events should have the Merkle root {}, and have {}",
                             promised_root_, tree_.root().hex()));
    }
  }

  Descriptor file_;
  const Progress& progress_;
  LineSplitter lines_{limits::event_line_bytes};
  bool has_ended_ = false;
  std::uint64_t line_number_ = 0;
  Position end_;
  eventlog::Frontier tree_;
  std::uint64_t promised_size_ = 0;
  std::string promised_root_;
};

}  // namespace

void write_event_lines(const eventlog::Snapshot& log, const Sink& sink, const Progress& progress) {
  const auto end = log.end();
  for (Position position; position < end; position = position.next()) {
    auto line = readable_form_of(log.event(position, Reading::with_text));
    set_member(line, "bytes", to_base64(log.event_bytes(position)));
    if (position.index == 0)
      set_member(line, "log", object_of({{"events", end.index}, {"root", log.root(end).hex()}}));
    sink(printable(to_text(line)) + '\n');
    progress(position.next().index, end.index);
  }
}

void read_event_lines(const Path& file, const Path& folder, const Progress& progress) {
  Restorer restorer{file, progress};
  eventlog::assemble(folder, mesh::indexer(), [&restorer] { return restorer.next(); });
}

}  // namespace meshledger::inspect
