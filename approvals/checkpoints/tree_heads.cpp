#include "approvals/checkpoints/tree_heads.hpp"

#include <fstream>

#include <fcntl.h>

namespace meshledger::approvals {
namespace {

constexpr std::size_t head_bytes = sizeof(std::uint64_t) + Digest::size;

std::string records_of(const TreeHeads& heads) {
  std::string records;
  for (const auto& [end, root] : heads)
    records.append(to_big_endian(end.index)).append(root.view());
  return records;
}

/// Passes over a last record that a crash has cut short.
class HeadReader {
 public:
  explicit HeadReader(const Path& path) : file_{path, std::ios::binary | std::ios::ate} {
    if (!file_ && errno != ENOENT) throw_errno("cannot read " + path.string());
    if (file_) count_ = static_cast<std::size_t>(file_.tellg()) / head_bytes;
  }

  std::size_t count() const { return count_; }

  TreeHead at(std::size_t index) {
    std::string record(head_bytes, '\0');
    file_.seekg(static_cast<std::streamoff>(index * head_bytes)).read(record.data(), head_bytes);
    return {.end = {from_big_endian(record.substr(0, sizeof(std::uint64_t))).value_or(0)},
            .root = Digest::from(record.substr(sizeof(std::uint64_t))).value_or(Digest{})};
  }

  /// The index of the first record that is not less than `head`.
  std::size_t place_of(const TreeHead& head) {
    std::size_t low = 0;
    for (auto high = count_; low < high;) {
      if (const auto middle = low + ((high - low) / 2); at(middle) < head) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  bool has(const TreeHead& head) {
    const auto place = place_of(head);
    return place < count_ && at(place) == head;
  }

 private:
  std::ifstream file_;
  std::size_t count_ = 0;
};

}  // namespace

std::string TreeHead::text() const {
  return fmt::format("{} {}", end.index, to_base64(root.view()));
}

std::optional<TreeHead> TreeHead::read(std::istream& words) {
  std::string digits;
  std::string encoded;
  words >> digits >> encoded;
  const auto size = from_decimal<std::uint64_t>(digits);
  const auto hash = Digest::from(from_base64(encoded).value_or(""));
  if (!size || !hash) return std::nullopt;
  return TreeHead{.end = {*size}, .root = *hash};
}

bool TreeHeadFile::has(const TreeHead& head) const { return HeadReader{path_}.has(head); }

TreeHeads TreeHeadFile::from(Position end) const {
  HeadReader reader{path_};
  TreeHeads heads;
  for (auto index = reader.place_of({.end = end, .root = {}}); index < reader.count(); ++index)
    heads.insert(reader.at(index));
  return heads;
}

void TreeHeadFile::add(TreeHeads heads) const {
  HeadReader reader{path_};
  std::erase_if(heads, [&](const TreeHead& head) { return reader.has(head); });
  if (heads.empty()) return;
  if (reader.count() == 0 || reader.place_of(*heads.begin()) < reader.count()) {
    heads.merge(all());
    replace(heads);
    return;
  }
  resize_file(path_, reader.count() * head_bytes);
  Descriptor::open(path_, O_WRONLY | O_APPEND).write(records_of(heads));
  flush(path_);
}

void TreeHeadFile::replace(const TreeHeads& heads) const { replace_file(path_, records_of(heads)); }

}  // namespace meshledger::approvals
