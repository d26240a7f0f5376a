#include "eventlog/cluster/commits.hpp"

#include <algorithm>
#include <utility>

#include "eventlog/cluster/errors.hpp"
#include "schema/errors.hpp"
#include "schema/limits.hpp"

namespace meshledger::eventlog {
namespace {

[[noreturn]] void throw_diverged(std::uint64_t sequence, std::string_view fault) {
  throw Diverged{fmt::format("message {} of its stream {}", sequence, fault)};
}

template <class T>
T decode_message(const std::string& bytes, std::uint64_t sequence) {
  try {
    return decode<T>(bytes);
  } catch (const DamagedLedger&) {
    throw_diverged(sequence, "was not written by meshledger");
  }
}

std::uint32_t format_of_last_event(const Snapshot& log) {
  const auto size = log.end().index;
  return size == 0 ? 0 : log.event({size - 1}, Reading::typed_fields).version;
}

}  // namespace

Commit commit_of(const Snapshot& log, Position start, Position end) {
  Commit commit{.parent = log.root(start), .start = start, .root = log.root(end), .records = {}};
  for (auto position = start; position < end; position = position.next())
    commit.records.emplace_back(log.stored(position).value_or(Snapshot::Stored{}).record);
  return commit;
}

std::vector<std::string> split(const Commit& commit, const std::string& author,
                               std::size_t largest) {
  // The rest is for a part's other fields and for the headers, which count as well.
  const auto room = std::clamp<std::size_t>(largest / 2, 1, limits::part_bytes);
  const auto bytes = encode(commit);
  std::vector<std::string> messages;
  for (std::size_t offset = 0; offset < bytes.size(); offset += room) {
    messages.push_back(encode(Part{.author = author,
                                   .index = static_cast<std::uint32_t>(messages.size()),
                                   .is_last = offset + room >= bytes.size(),
                                   .bytes = bytes.substr(offset, room)}));
  }
  return messages;
}

std::string author_of(const std::string& message, std::uint64_t sequence) {
  return decode_message<Part>(message, sequence).author;
}

std::optional<Commit> Assembler::take(const std::string& message) {
  const auto sequence = mark_.sequence + 1;
  auto part = decode_message<Part>(message, sequence);
  if (part.version > format_version) {
    throw NewerLedger{
        fmt::format("message {} of the stream has format version {}", sequence, part.version)};
  }
  if (part.index == 0) {
    bytes_ = std::move(part.bytes);
  } else if (part.index == next_index_ && part.author == mark_.author) {
    bytes_ += part.bytes;
  } else {
    throw_diverged(sequence, "continues a write whose start is missing");
  }
  mark_ = {.sequence = sequence, .author = std::move(part.author)};
  next_index_ = part.is_last ? 0 : part.index + 1;
  if (!part.is_last || bytes_.empty()) return std::nullopt;
  return decode_message<Commit>(std::exchange(bytes_, {}), sequence);
}

void extend(Batch& batch, std::span<const ReceivedCommit> arrivals) {
  auto root = batch.last_root();
  auto format = format_of_last_event(batch);
  for (const auto& [commit, mark] : arrivals) {
    if (commit.start != batch.end() || commit.parent != root)
      throw_diverged(mark.sequence,
                     fmt::format("does not extend its {} events", batch.end().index));
    try {
      for (const auto& record : commit.records) {
        const auto claimed = batch.append_record(record).version;
        if (claimed < std::exchange(format, claimed))
          throw DamagedLedger{"it claims an older format than the event before it"};
      }
    } catch (const DamagedLedger& damage) {
      throw_diverged(mark.sequence, fmt::format("holds an invalid event: {}", damage.what()));
    }
    root = commit.root;
  }
  const auto& last = arrivals.back().mark;
  if (root != batch.last_root())
    throw_diverged(last.sequence, "holds events that do not give the root that it names");
  batch.advance_mark(last);
}

}  // namespace meshledger::eventlog
