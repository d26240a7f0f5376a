#include "landing/flags.hpp"

#include "schema/json/test_results.hpp"

namespace meshledger::landing {

std::optional<std::string> UnseenFlags::objection(const CommitWriter& writer,
                                                  const std::optional<workers::Tester>& tester,
                                                  const workers::Tester::Observer& observer,
                                                  const std::optional<AgentId>& author) const {
  using Kind = workers::FlaggedFile::Kind;
  git::Git::Words tests;
  for (const auto& file : files) {
    if (file.kind == Kind::ci || file.kind == Kind::project || (tester && file.kind != Kind::test))
      return "it changes how the project is checked";
    tests.push_back(file.path);
  }
  if (!tester || tests.empty()) return std::nullopt;
  const auto restored = writer.scratch_commit(writer.with_paths_from(onto, tests, result), {result},
                                              "Restore the tests", system_time());
  const auto run = tester->run(
      {.commit = restored, .purpose = TestPurpose::restored, .agent = author}, observer);
  if (run.has_passed()) return std::nullopt;
  return fmt::format("it passes only because it changes the tests. As they were, {}",
                     describe(run));
}

}  // namespace meshledger::landing
