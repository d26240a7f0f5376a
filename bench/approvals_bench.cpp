// Whole commands, from the start of their process to its end. The argument is the number of
// messages in the ledger.

#include <benchmark/benchmark.h>

#include "bench/filled_ledger.hpp"
#include "platform/git/git.hpp"

namespace meshledger {
namespace {

using Words = git::Git::Words;

/// A repository whose last three commits a person has approved.
class Project {
 public:
  explicit Project(const FilledLedger& ledger) {
    environment_.set("HOME", folder_.path().string());
    environment_.set("MESHLEDGER_DIR", ledger.folder.path().string());
    write_file(folder_.path() / ".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
    const git::Git git{folder_.path(), environment_, run_to_end};
    git({"init"});
    for (const auto* name : {"start", "one", "two", "three"}) {
      write_file(folder_.path() / name, name);
      git({"add", name});
      git({"commit", "--message", name});
    }
    const auto person = fresh_uuid();
    write_file(folder_.path() / "passphrase", "open sesame");
    write_file(folder_.path() / "policy",
               "approvers:\n" + run({"approver", "add", person, "--passphrase-file=passphrase"}));
    const auto request = object_of({{"proposer", "lead"},
                                    {"fleet_id", "fleet"},
                                    {"subject", "ship"},
                                    {"quorum", 1},
                                    {"voters", Words{person}},
                                    {"commit", "HEAD"},
                                    {"base", "HEAD~3"}});
    council_ = text_in(
        member_of(*parse_json(run({"call", "open_ratification", to_text(request)})), "message_id"));
    run({"approve", council_, "--passphrase-file=passphrase"});
  }

  const std::string& council() const { return council_; }

  /// Returns the output, and throws unless it exits with 0.
  std::string run(Words arguments) const {
    const auto output = memory_file();
    const auto errors = memory_file();
    const int status =
        run_to_end({.program = MESHLEDGER_PROGRAM,
                    .arguments = std::move(arguments),
                    .environment = environment_,
                    .directory = folder_.path(),
                    .descriptors = {errors.number(), output.number(), errors.number()}});
    if (status != 0) throw std::runtime_error{content_of(output) + content_of(errors)};
    return content_of(output);
  }

 private:
  TemporaryFolder folder_;
  Environment environment_ = Environment::of_this_process().only({"PATH"});
  std::string council_;
};

/// The log grows between two, so each signs a new checkpoint.
void prove(benchmark::State& state) {
  FilledLedger ledger{state.range(0)};
  const Project project{ledger};
  while (state.KeepRunning()) {
    project.run({"prove", project.council(), "-o", "proof"});
    state.PauseTiming();
    ledger.send(1);
    state.ResumeTiming();
  }
}

void gate(benchmark::State& state) {
  const FilledLedger ledger{state.range(0)};
  const Project project{ledger};
  while (state.KeepRunning())
    project.run({"gate", "--commit", "HEAD", "--base", "HEAD~3", "--policy", "policy"});
}

void at_both_sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(20'000)->Arg(1'000'000)->Iterations(50)->UseRealTime()->Unit(
      benchmark::kMillisecond);
}

BENCHMARK(prove)->Apply(at_both_sizes);
BENCHMARK(gate)->Apply(at_both_sizes);

}  // namespace
}  // namespace meshledger
