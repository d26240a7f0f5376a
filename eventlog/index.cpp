#include "eventlog/index.hpp"

#include "platform/crypto/digest.hpp"

namespace meshledger::eventlog {
namespace {

/// Four such parts, with their lengths, a tag and a position, fit in LMDB's 511 bytes.
constexpr std::size_t longest_plain_part = 120;
/// Stands in place of a length before the digest of a longer part.
constexpr char hashed_part = 127;
constexpr unsigned high_bit = 0x80;

}  // namespace

std::string IndexTag::letters() const {
  return second_ == 0 ? std::string{first_} : std::string{first_, second_};
}

std::string IndexTag::bytes() const {
  if (second_ == 0) return {first_};
  return {static_cast<char>(static_cast<unsigned char>(first_) | high_bit), second_};
}

IndexKey::IndexKey(IndexTag tag, std::initializer_list<std::string_view> parts)
    : bytes_{tag.bytes()} {
  for (const auto part : parts) {
    if (part.size() <= longest_plain_part) {
      bytes_ += static_cast<char>(part.size());
      bytes_ += part;
    } else {
      bytes_ += hashed_part;
      bytes_ += sha256({part}).view();
    }
  }
}

std::string IndexKey::entry(Position position) const {
  return bytes_ + to_big_endian(position.index);
}

std::string_view IndexKey::last_part_of(std::string_view entry) const {
  const auto start = bytes_.size() + 1;
  const auto rest = start + sizeof(Position::index);
  return entry.size() > rest ? entry.substr(start, entry.size() - rest) : "";
}

std::optional<Position> IndexKey::position_in(std::string_view entry) {
  constexpr auto width = sizeof(Position::index);
  if (entry.size() <= width) return std::nullopt;
  return Position{from_big_endian(entry.substr(entry.size() - width)).value_or(0)};
}

}  // namespace meshledger::eventlog
