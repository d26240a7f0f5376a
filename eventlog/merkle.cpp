#include "eventlog/merkle.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace meshledger::eventlog {
namespace {

using namespace std::string_view_literals;

Digest hash_node(const Digest& left, const Digest& right) {
  return sha256({"\1"sv, left.view(), right.view()});
}

struct Leaves {
  std::uint64_t first;
  std::uint64_t count;
};

/// From the leaf upward.
std::vector<Leaves> siblings_of(std::uint64_t leaf, std::uint64_t size) {
  std::vector<Leaves> siblings;
  for (Leaves tree{.first = 0, .count = size}; tree.count > 1;) {
    const Leaves left{.first = tree.first, .count = std::bit_floor(tree.count - 1)};
    const Leaves right{.first = left.first + left.count, .count = tree.count - left.count};
    siblings.insert(siblings.begin(), leaf < right.first ? right : left);
    tree = leaf < right.first ? left : right;
  }
  return siblings;
}

Digest root_of(const Leaves& leaves, const Subtrees& subtrees) {
  const auto within = [&](std::uint64_t last, unsigned level) {
    return subtrees(leaves.first + last, level);
  };
  return Frontier{leaves.count, within}.root();
}

/// A consistency proof is an inclusion proof of the last subtree that both trees have whole.
struct SharedSubtree {
  Leaves leaves;
  /// From the subtree upward.
  std::vector<Leaves> siblings;

  SharedSubtree(std::uint64_t earlier, std::uint64_t size)
      : leaves{.first = earlier - 1, .count = 1}, siblings{siblings_of(earlier - 1, size)} {
    while (!siblings.empty() && siblings.front().first < leaves.first) {
      leaves = {.first = siblings.front().first, .count = earlier - siblings.front().first};
      siblings.erase(siblings.begin());
    }
  }

  /// Then the verifier has its root already, and the proof leaves it out.
  bool is_all_of_earlier() const { return leaves.first == 0; }
};

}  // namespace

Digest hash_leaf(std::string_view bytes) { return sha256({"\0"sv, bytes}); }

std::vector<Digest> inclusion_proof(std::uint64_t leaf, std::uint64_t size,
                                    const Subtrees& subtrees) {
  std::vector<Digest> proof;
  for (const auto& sibling : siblings_of(leaf, size)) proof.push_back(root_of(sibling, subtrees));
  return proof;
}

std::optional<Digest> root_by(std::span<const Digest> proof, const Digest& hash, std::uint64_t leaf,
                              std::uint64_t size) {
  const auto siblings = siblings_of(leaf, size);
  if (leaf >= size || proof.size() != siblings.size()) return std::nullopt;
  auto root = hash;
  for (std::size_t step = 0; step < proof.size(); ++step) {
    root =
        siblings[step].first < leaf ? hash_node(proof[step], root) : hash_node(root, proof[step]);
  }
  return root;
}

Digest root_before(std::span<const Digest> proof, std::uint64_t leaf, std::uint64_t size) {
  // The siblings on the leaf's left are the frontier of that tree, smallest first.
  const auto siblings = siblings_of(leaf, size);
  std::optional<Digest> root;
  for (std::size_t step = 0; step < std::min(proof.size(), siblings.size()); ++step) {
    if (siblings[step].first < leaf) root = root ? hash_node(proof[step], *root) : proof[step];
  }
  return root.value_or(Frontier{}.root());
}

std::vector<Digest> consistency_proof(std::uint64_t earlier, std::uint64_t size,
                                      const Subtrees& subtrees) {
  const SharedSubtree shared{earlier, size};
  std::vector<Digest> proof;
  if (!shared.is_all_of_earlier()) proof.push_back(root_of(shared.leaves, subtrees));
  for (const auto& sibling : shared.siblings) proof.push_back(root_of(sibling, subtrees));
  return proof;
}

std::optional<Digest> root_after(std::span<const Digest> proof, const Digest& earlier_root,
                                 std::uint64_t earlier, std::uint64_t size) {
  if (earlier == 0 || earlier > size) return std::nullopt;
  const SharedSubtree shared{earlier, size};
  if (proof.size() != shared.siblings.size() + (shared.is_all_of_earlier() ? 0 : 1))
    return std::nullopt;
  auto hash = proof.begin();
  auto before = shared.is_all_of_earlier() ? earlier_root : *hash++;
  auto after = before;
  for (const auto& sibling : shared.siblings) {
    const bool is_left = sibling.first < earlier;
    if (is_left) before = hash_node(*hash, before);
    after = is_left ? hash_node(*hash, after) : hash_node(after, *hash);
    ++hash;
  }
  return before == earlier_root ? std::optional{after} : std::nullopt;
}

void Frontier::grow(std::uint64_t size, const Subtrees& subtrees) {
  while (size_ < size) {
    const auto level =
        std::min(std::countr_zero(size_), std::countr_zero(std::bit_floor(size - size_)));
    const auto leaves = std::uint64_t{1} << level;
    auto peak = subtrees(size_ + leaves - 1, static_cast<unsigned>(level));
    for (int merges = std::countr_one(size_ >> level); merges > 0; --merges) {
      peak = hash_node(peaks_.back(), peak);
      peaks_.pop_back();
    }
    peaks_.push_back(peak);
    size_ += leaves;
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
