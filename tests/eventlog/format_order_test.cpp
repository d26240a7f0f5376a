// An event that claimed an older format than one before it would be held to older rules.

#include "eventlog/cluster/commits.hpp"
#include "eventlog/cluster/errors.hpp"
#include "eventlog/cluster/membership.hpp"
#include "eventlog/draft.hpp"
#include "inspect/verify/verify.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

using Formats = std::vector<std::uint32_t>;

/// A lawful log of four events that claim these formats. The last three are one command.
class LogInFormats {
 public:
  explicit LogInFormats(const Formats& formats) {
    Ledger origin;
    origin.decide(
        mesh::SpawnFleet{.fleet = {.fleet = FleetId{"f"}}, .new_agents = {new_agent("f", "a")}});
    REQUIRE(origin.size() == formats.size());
    std::uint64_t index = 0;
    eventlog::assemble(folder_.path(), mesh::indexer(), [&]() -> std::optional<std::string> {
      if (index == formats.size()) return std::nullopt;
      auto event = origin.log().read().event({index}, Reading::with_text);
      event.version = formats[index++];
      return encode_record(event);
    });
  }

  eventlog::Log open() const { return {folder_.path(), eventlog::Access::read, mesh::indexer()}; }

 private:
  TemporaryFolder folder_;
};

Names findings_in(const Formats& formats) {
  const LogInFormats stored{formats};
  auto log = stored.open();
  const auto report = inspect::verify(log, {}, ignore_progress);
  Names checks;
  for (const auto& finding : report.caught.kept()) checks.emplace_back(finding.check().id());
  return checks;
}

/// Gives a new replica the first event as one commit, and the others as a second.
void replicate(const Formats& formats) {
  const LogInFormats stored{formats};
  const TemporaryFolder folder;
  eventlog::bind(folder.path(), mesh::indexer(),
                 {.address = {.servers = {}, .stream = "s"}, .subject = "s", .host = "h"}, {});
  eventlog::Log replica{folder.path(), eventlog::Access::write, mesh::indexer()};
  auto batch = replica.write();
  for (const auto& [start, end] : {std::pair{0U, 1U}, {1U, 4U}}) {
    const auto commit = eventlog::commit_of(stored.open().read(), {start}, {end});
    eventlog::extend(batch, std::array{eventlog::ReceivedCommit{.commit = commit, .mark = {}}});
  }
}

TEST_CASE("a log may keep its format, or go on in a newer one") {
  const auto formats = GENERATE(Formats{1, 1, 1, 1}, Formats{1, 2, 2, 2}, Formats{2, 2, 2, 2});
  CHECK(findings_in(formats) == Names{});
  CHECK_NOTHROW(replicate(formats));
}

TEST_CASE("an event of an older format than one before it is caught, and no replica takes it") {
  const auto formats = GENERATE(Formats{2, 1, 1, 1}, Formats{2, 2, 1, 2}, Formats{1, 2, 2, 1});
  CHECK(findings_in(formats) == Names{"event.unlawful"});
  CHECK_THROWS_AS(replicate(formats), eventlog::Diverged);
}

}  // namespace
}  // namespace meshledger::testing
