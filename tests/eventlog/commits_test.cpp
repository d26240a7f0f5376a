#include "eventlog/cluster/commits.hpp"

#include <random>

#include "eventlog/cluster/errors.hpp"
#include "eventlog/cluster/membership.hpp"
#include "schema/errors.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

using eventlog::Assembler;

/// A ledger of three messages, and an empty replica whose stream is never called on.
class Pair {
 public:
  Pair() {
    for (const std::size_t bytes : {1U, 3000U, 200U})
      origin.send("a", "b", {{"payload", std::string(bytes, 'x')}});
    eventlog::bind(folder.path(), mesh::indexer(),
                   {.address = {.servers = {}, .stream = "s"}, .subject = "s", .host = "h"}, {});
  }

  Commit commit(std::uint64_t start, std::uint64_t end) {
    return eventlog::commit_of(origin.log().read(), {start}, {end});
  }

  eventlog::Log replica() const {
    return {folder.path(), eventlog::Access::write, mesh::indexer()};
  }

  Ledger origin;
  TemporaryFolder folder;
};

TEST_CASE("whatever writers are cut short, the commits that were finished arrive whole") {
  Pair pair;
  const auto commit = pair.commit(0, 4);
  std::mt19937 random{11};
  Assembler assembler;
  for (int writer = 0; writer < 500; ++writer) {
    const std::size_t largest = 512 + (random() % 12'000);
    auto messages = eventlog::split(commit, fmt::to_string(writer), largest);
    const bool is_cut = random() % 2 == 0;
    if (is_cut) messages.resize(random() % messages.size());
    for (const auto& message : messages) {
      REQUIRE(message.size() < largest);
      const auto arrived = assembler.take(message);
      const bool is_last = !is_cut && &message == &messages.back();
      REQUIRE(assembler.is_open() != is_last);
      REQUIRE((arrived ? encode(*arrived) : "") == (is_last ? encode(commit) : ""));
    }
  }
}

TEST_CASE("a part out of its place, or of a newer release, is never passed over") {
  const auto parts = eventlog::split(Pair{}.commit(0, 4), "one", 1000);
  Assembler assembler;
  assembler.take(parts.at(0));
  CHECK_THROWS_AS(assembler.take(parts.at(2)), eventlog::Diverged);
  CHECK_THROWS_AS(assembler.take(encode(Part{.author = "other", .index = 1})), eventlog::Diverged);
  CHECK_THROWS_AS(assembler.take(encode(Part{.version = format_version + 1, .author = "one"})),
                  NewerLedger);
}

TEST_CASE("a replica takes a commit only if it extends its tree to the root that it names") {
  Pair pair;
  auto replica = pair.replica();
  auto batch = replica.write();
  const auto take = [&batch](const Commit& commit) {
    eventlog::extend(batch, std::array{eventlog::ReceivedCommit{.commit = commit, .mark = {}}});
  };
  take(pair.commit(0, 2));
  auto next = pair.commit(2, 4);

  SECTION("the next one") {
    take(next);
    CHECK(batch.root({4}) == pair.origin.log().read().root({4}));
    return;
  }
  SECTION("one after a gap") { next = pair.commit(3, 4); }
  SECTION("one of another history") { next = Pair{}.commit(2, 4); }
  SECTION("one with other events") { std::swap(next.records.front(), next.records.back()); }
  SECTION("one with a damaged record") { next.records.back().resize(16); }
  CHECK_THROWS_AS(take(next), eventlog::Diverged);
}

TEST_CASE("no process can append to a replica locally") {
  const Pair pair;
  auto replica = pair.replica();
  auto batch = replica.write();
  batch.append(Actor::system(), {LedgerCreated{.ledger = LedgerId::fresh()}});
  CHECK_THROWS_WITH(std::move(batch).commit(), mentions("only from its stream"));
  CHECK(replica.read().end() == Position{0});
}

}  // namespace
}  // namespace meshledger::testing
