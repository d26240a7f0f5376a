#include "mesh/core/keys.hpp"

#include <csignal>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mesh/core/identity.hpp"
#include "mesh/core/present.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

template <class Reader, class Key>
constexpr bool can_look_up =
    requires(const Reader& reader, const Key& key) { reader.has(key); } ||
    requires(const Reader& reader, const Key& key) { reader.last(key); } ||
    requires(const Reader& reader, const Key& key) { reader.all(key); } ||
    requires(const Reader& reader, const Key& key) { reader.positions(key); };

TEST_CASE("a rule cannot look up a key that holds only the present") {
  using SeenByRules = decltype(mesh::RuleContext::history);
  STATIC_REQUIRE(can_look_up<SeenByRules, mesh::Key<AttemptQueued>>);
  STATIC_REQUIRE(can_look_up<mesh::Present, mesh::PresentKey<AttemptQueued>>);
  STATIC_REQUIRE_FALSE(can_look_up<SeenByRules, mesh::PresentKey<AttemptQueued>>);
  STATIC_REQUIRE_FALSE(can_look_up<SeenByRules, eventlog::IndexKey>);
  STATIC_REQUIRE_FALSE(std::is_constructible_v<mesh::Present, SeenByRules>);
  STATIC_REQUIRE_FALSE(std::is_convertible_v<mesh::Key<AttemptQueued>, eventlog::DroppableKey>);
}

TEST_CASE("no tag of one letter begins a tag of two") {
  const eventlog::IndexTag one{'r'};
  const eventlog::IndexTag two{'r', 'o'};
  CHECK(one.bytes() == "r");
  CHECK(two.bytes() == "\xf2o");
}

/// Whether a process of this program survives declaring the tag.
bool can_declare_tag(auto... letters) {
  const auto child = fork();
  if (child == 0) {
    const rlimit no_core_file{};
    setrlimit(RLIMIT_CORE, &no_core_file);
    static_cast<void>(std::signal(SIGABRT, SIG_DFL));
    const mesh::Tag<Body> tag{letters...};
    _exit(0);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return status == 0;
}

TEST_CASE("a tag that another key has stops the program") {
  CHECK(can_declare_tag('9', '9'));
  CHECK_FALSE(can_declare_tag('m'));
  CHECK_FALSE(can_declare_tag('r', 'o'));
}

TEST_CASE("the index changes only together with its version") {
  const auto frozen = Path{MESHLEDGER_CORPUS}.parent_path() / "tests/frozen/ledger";
  const TemporaryFolder copy;
  copy_file(eventlog::Log::file_in(frozen), eventlog::Log::file_in(copy.path()));
  const eventlog::Log log{copy.path(), eventlog::Access::write, mesh::indexer()};
  std::string entries;
  log.read().for_each_index_entry([&](std::string_view entry) { entries += entry; });

  // If the digest differs, raise the version in `indexer`, and write both here. Otherwise a ledger
  // would keep an index in which the program cannot find its keys.
  CHECK(fmt::format("{} {}", mesh::indexer().version, sha256({entries}).hex().substr(0, 16)) ==
        "14 f0a06d130448b7f5");
}

}  // namespace
}  // namespace meshledger::testing
