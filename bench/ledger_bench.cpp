// The ledger's own costs, without JSON or a transport. The argument is the number of messages
// already there. Ledgers are made in TMPDIR, which must be on a real disk for flushes to count.

#include <benchmark/benchmark.h>
#include <malloc.h>
#include <unistd.h>

#include "bench/filled_ledger.hpp"
#include "bench/proc.hpp"
#include "inspect/verify/verify.hpp"
#include "inspect/views/mail.hpp"
#include "mesh/messages/inbox.hpp"
#include "projections/queries/queries.hpp"
#include "projections/queries/timeline.hpp"

namespace meshledger {
namespace {

/// The floor under an append: one value of a record's size, in a table of its own.
void bare_lmdb_commit(benchmark::State& state) {
  const TemporaryFolder folder;
  const lmdb::Environment environment{folder.path() / "bare.mdb", lmdb::Access::write};
  const std::string value(600, 'x');
  std::uint64_t key = 0;
  const auto commit = [&](std::int64_t values) {
    lmdb::Transaction transaction{environment, lmdb::Access::write};
    const auto table = transaction.create_table("values");
    for (; values > 0; --values) transaction.append(table, to_big_endian(key++), value);
    transaction.commit();
  };
  commit(state.range(0));
  while (state.KeepRunning()) commit(1);
}

void append(benchmark::State& state) {
  FilledLedger ledger{state.range(0)};
  while (state.KeepRunning()) ledger.send(1);
}

void batch_append(benchmark::State& state) {
  FilledLedger ledger{state.range(0)};
  while (state.KeepRunningBatch(batch_size)) ledger.send(batch_size);
}

void catch_up(benchmark::State& state) {
  FilledLedger ledger{state.range(0)};
  while (state.KeepRunningBatch(batch_size)) {
    state.PauseTiming();
    ledger.send(batch_size);
    state.ResumeTiming();
    if (ledger.store.advance()) state.SkipWithError("one step did not catch up");
  }
}

void inbox_of_10(benchmark::State& state) {
  auto& ledger = FilledLedger::shared(state.range(0));
  while (state.KeepRunning()) {
    const auto log = ledger.log.read();
    const mesh::Present present{log};
    std::vector<projections::InboxEntry> entries;
    for (const auto position : mesh::inbox_of(present, AgentId{"probe"})) {
      entries.push_back(
          inspect::entry_of(present, present.fact<MessageSent>(position, Reading::with_text)));
    }
    if (entries.size() != 10) state.SkipWithError("the inbox is wrong");
  }
}

void timeline_window_of_100(benchmark::State& state) {
  auto& ledger = FilledLedger::shared(state.range(0));
  const projections::TimelineWindow window{.from = ledger.now};
  while (state.KeepRunning()) {
    const auto rows = ledger.store.ask(projections::timeline, window);
    if (std::ssize(rows) != window_rows) state.SkipWithError("the window is wrong");
  }
}

/// Its memory is the most that the process gained, as sampled with each report of progress.
void verify(benchmark::State& state) {
  const auto& ledger = FilledLedger::shared(state.range(0));
  const auto private_kilobytes = [] { return figure_of(getpid(), "status", "RssAnon:"); };
  malloc_trim(0);
  const auto before = private_kilobytes();
  auto most = before;
  const auto sample =
      throttled([&](auto... /*counts*/) { most = std::max(most, private_kilobytes()); });
  while (state.KeepRunningBatch(static_cast<std::int64_t>(ledger.log.read().end().index))) {
    if (!inspect::verify(ledger.log, {.most_kept = 0}, sample).is_clean())
      state.SkipWithError("it is not clean");
  }
  state.counters["private_kB"] = static_cast<double>(most - before);
}

void at_both_lengths(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(20'000)->Arg(200'000)->UseRealTime()->Unit(benchmark::kMicrosecond);
}

// Those that write run a fixed number of times, so that their ledger is filled only once.
// The times of batch_append, catch_up and verify are for one event.
BENCHMARK(bare_lmdb_commit)->Apply(at_both_lengths)->Iterations(1000);
BENCHMARK(append)->Apply(at_both_lengths)->Iterations(1000);
BENCHMARK(batch_append)->Apply(at_both_lengths)->Iterations(20 * batch_size);
BENCHMARK(catch_up)->Apply(at_both_lengths)->Iterations(20 * batch_size);
BENCHMARK(inbox_of_10)->Apply(at_both_lengths);
BENCHMARK(timeline_window_of_100)->Apply(at_both_lengths)->Arg(1'000'000);
BENCHMARK(verify)->Apply(at_both_lengths)->Arg(1'000'000);

}  // namespace
}  // namespace meshledger

BENCHMARK_MAIN();
