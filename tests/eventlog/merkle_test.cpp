#include "eventlog/merkle.hpp"

#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

using eventlog::Frontier;

/// Kept as the log keeps it.
struct StoredTree {
  void add(std::string_view leaf) {
    leaves.push_back(eventlog::hash_leaf(leaf));
    stored.push_back(frontier.extend(leaves.back()));
    roots.push_back(frontier.root());
  }

  eventlog::Subtrees subtrees() const {
    return [this](std::uint64_t last, unsigned level) {
      return Digest::from(stored.at(last).substr(level * Digest::size, Digest::size)).value();
    };
  }

  Frontier frontier;
  std::vector<Digest> leaves;
  std::vector<std::string> stored;
  /// By size.
  std::vector<Digest> roots{frontier.root()};
};

struct NumberedTree : StoredTree {
  NumberedTree() {
    for (int leaf = 0; leaf < 35; ++leaf) add(std::to_string(leaf));
  }
};

TEST_CASE_METHOD(StoredTree,
                 "roots and proofs are those of the Certificate Transparency test vectors") {
  for (const auto* leaf : {"", "00", "10", "2021", "3031", "40414243", "5051525354555657",
                           "606162636465666768696a6b6c6d6e6f"}) {
    add(from_hex(leaf).value());
  }
  CHECK(roots[0].hex() == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  CHECK(roots[1].hex() == "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d");
  CHECK(roots[3].hex() == "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77");
  CHECK(roots[6].hex() == "76e67dadbcdf1e10e1b74ddc608abd2f98dfb16fbce75277b5232a127f2087ef");
  CHECK(roots[8].hex() == "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328");

  const auto proof = eventlog::inclusion_proof(5, 8, subtrees());
  REQUIRE(proof.size() == 3);
  CHECK(to_base64(proof[0].view()) == "vBoGQ7EuTS18d5GPROD095qDi2z57FtcKD4fTYhZnms=");
  CHECK(to_base64(proof[1].view()) == "yoVOoSjtBQtBs1/8G4e46yveRh6eO1WW7Oa51ZdaCuA=");
  CHECK(to_base64(proof[2].view()) == "037kGJdt2VdTwcc4Yrk5j6Kiz5tP8P3+izDNlSCWFLc=");

  const auto consistency = eventlog::consistency_proof(6, 8, subtrees());
  REQUIRE(consistency.size() == 3);
  CHECK(to_base64(consistency[0].view()) == "DrxdNDf74tsVi58Sah0RjjCBgQMdCpSfje3t68VY72o=");
  CHECK(consistency[1] == proof[1]);
  CHECK(consistency[2] == proof[2]);
}

TEST_CASE_METHOD(NumberedTree, "the stored subtrees lead from every size to every later one") {
  for (std::size_t size = 1; size < roots.size(); ++size) {
    CHECK(stored[size - 1].size() == Frontier::bytes_completed_by(size - 1));
    for (std::size_t start = 0; start <= size; ++start) {
      Frontier tree{start, subtrees()};
      tree.grow(size, subtrees());
      CHECK(tree.root() == roots[size]);
    }
  }
}

TEST_CASE_METHOD(NumberedTree, "an inclusion proof holds for its own leaf and place alone") {
  for (std::size_t size = 1; size < roots.size(); ++size) {
    for (std::size_t leaf = 0; leaf < size; ++leaf) {
      const auto proof = eventlog::inclusion_proof(leaf, size, subtrees());
      CHECK(eventlog::root_by(proof, leaves[leaf], leaf, size) == roots[size]);
      CHECK(eventlog::root_by(proof, leaves[leaf], leaf + 1, size) != roots[size]);
      CHECK(eventlog::root_by(proof, Digest{}, leaf, size) != roots[size]);
      CHECK(eventlog::root_before(proof, leaf, size) == roots[leaf]);
    }
  }
}

TEST_CASE_METHOD(NumberedTree, "a consistency proof holds whole, and for its own two trees alone") {
  for (std::size_t size = 1; size < roots.size(); ++size) {
    for (std::size_t earlier = 1; earlier <= size; ++earlier) {
      auto proof = eventlog::consistency_proof(earlier, size, subtrees());
      const auto holds = [&](const Digest& root, std::size_t start) {
        return eventlog::root_after(proof, root, start, size) == roots[size];
      };
      CHECK(proof.empty() == (earlier == size));
      CHECK(holds(roots[earlier], earlier));
      CHECK_FALSE(holds(roots[earlier - 1], earlier));
      CHECK_FALSE(holds(roots[earlier - 1], earlier - 1));
      for (auto& hash : proof) {
        const auto honest = std::exchange(hash, Digest{});
        CHECK_FALSE(holds(roots[earlier], earlier));
        hash = honest;
      }
      proof.emplace_back();
      CHECK_FALSE(holds(roots[earlier], earlier));
    }
  }
}

}  // namespace
}  // namespace meshledger::testing
