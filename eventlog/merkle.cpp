#include "eventlog/merkle.hpp"

#include <bit>
#include <numeric>

namespace meshledger::eventlog {
namespace {

using namespace std::string_view_literals;

Digest hash_node(const Digest& left, const Digest& right) {
  return sha256({"\1"sv, left.view(), right.view()});
}

}  // namespace

Digest hash_leaf(std::string_view bytes) { return sha256({"\0"sv, bytes}); }

Frontier::Frontier(std::uint64_t size, const Subtrees& subtrees) {
  while (size_ < size) {
    const auto leaves = std::bit_floor(size - size_);
    size_ += leaves;
    peaks_.push_back(subtrees(size_ - 1, static_cast<unsigned>(std::countr_zero(leaves))));
  }
}

std::string Frontier::extend(const Digest& leaf) {
  auto peak = leaf;
  std::string completed{peak.view()};
  for (int merges = std::countr_one(size_); merges > 0; --merges) {
    peak = hash_node(peaks_.back(), peak);
    peaks_.pop_back();
    completed += peak.view();
  }
  peaks_.push_back(peak);
  ++size_;
  return completed;
}

std::size_t Frontier::bytes_completed_by(std::uint64_t leaf) {
  return Digest::size * (1 + static_cast<std::size_t>(std::countr_one(leaf)));
}

Digest Frontier::root() const {
  if (peaks_.empty()) return sha256({});
  return std::accumulate(
      std::next(peaks_.rbegin()), peaks_.rend(), peaks_.back(),
      [](const Digest& right, const Digest& left) { return hash_node(left, right); });
}

}  // namespace meshledger::eventlog
