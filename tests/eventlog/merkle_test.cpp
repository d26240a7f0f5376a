#include "eventlog/merkle.hpp"

#include <map>

#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

using eventlog::Frontier;

TEST_CASE("roots are those of the Certificate Transparency test vectors") {
  const std::map<std::size_t, std::string> roots{
      {1, "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d"},
      {3, "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77"},
      {6, "76e67dadbcdf1e10e1b74ddc608abd2f98dfb16fbce75277b5232a127f2087ef"},
      {8, "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328"},
  };
  Frontier tree;
  CHECK(tree.root().hex() == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  std::size_t size = 0;
  for (const auto* leaf : {"", "00", "10", "2021", "3031", "40414243", "5051525354555657",
                           "606162636465666768696a6b6c6d6e6f"}) {
    tree.extend(eventlog::hash_leaf(from_hex(leaf).value()));
    if (roots.contains(++size)) CHECK(tree.root().hex() == roots.at(size));
  }
}

TEST_CASE("the stored subtrees give the root of every earlier size") {
  Frontier tree;
  std::vector<std::string> stored;
  std::vector<Digest> roots;
  for (std::uint64_t leaf = 0; leaf < 70; ++leaf) {
    stored.push_back(tree.extend(eventlog::hash_leaf(std::to_string(leaf))));
    roots.push_back(tree.root());
    CHECK(stored.back().size() == Frontier::bytes_completed_by(leaf));
  }
  const auto subtree = [&](std::uint64_t last, unsigned level) {
    return Digest::from(stored.at(last).substr(level * Digest::size, Digest::size)).value();
  };
  for (std::size_t size = 1; size <= roots.size(); ++size)
    CHECK(Frontier{size, subtree}.root() == roots[size - 1]);
}

}  // namespace
}  // namespace meshledger::testing
