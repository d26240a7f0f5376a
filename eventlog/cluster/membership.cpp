#include "eventlog/cluster/membership.hpp"

#include <algorithm>

#include "eventlog/cluster/errors.hpp"
#include "eventlog/cluster/feed.hpp"
#include "eventlog/cluster/nats/login.hpp"
#include "schema/limits.hpp"

namespace meshledger::eventlog {
namespace {

class Upload {
 public:
  Upload(const Log& log, const Binding& binding)
      : log_{log.read()},
        timeout_{setup_timeout(binding)},
        stream_{binding.address, binding.subject} {}

  /// What it takes as uploaded it has read back, so a lost answer needs no other care.
  Mark run(const Progress& progress) {
    auto deadline = next_deadline();
    for (read_back(); uploaded_ < log_.end(); progress(uploaded_.index, log_.end().index)) {
      const auto before = uploaded_;
      const auto error = publish_step();
      read_back();
      if (uploaded_ > before) deadline = next_deadline();
      if (Instant::clock::now() >= deadline)
        throw Unreachable{"the stream rejected the ledger's events: " + error};
    }
    return assembler_.mark();
  }

 private:
  Instant next_deadline() const { return Instant::clock::now() + timeout_; }

  void read_back() {
    const auto last = stream_.last_sequence(next_deadline());
    stream_.read(assembler_.mark().sequence + 1, last, [this](const std::string& message) {
      // Beyond the upload lie the writes of hosts that have joined.
      if (uploaded_ == log_.end()) return;
      if (const auto commit = assembler_.take(message)) accept(*commit);
    });
  }

  void accept(const Commit& commit) {
    if (commit.start != uploaded_ || commit.end() > log_.end() ||
        commit.root != log_.root(commit.end()))
      throw std::runtime_error{"the stream holds events that are not this ledger's"};
    uploaded_ = commit.end();
  }

  /// Returns what went wrong, if anything did.
  std::string publish_step() {
    auto end = uploaded_;
    for (std::size_t bytes = 0; end < log_.end() && bytes < limits::replication_step_bytes;
         end = end.next())
      bytes += log_.stored(end).value_or(Snapshot::Stored{}).record.size();
    auto head = assembler_.mark().sequence;
    for (const auto& message :
         split(commit_of(log_, uploaded_, end), fresh_uuid(), stream_.largest_message())) {
      const auto reply = stream_.publish(message, head++, limits::cluster_server_timeout);
      if (reply.kind != Stream::Reply::Kind::stored) return reply.error;
    }
    return "";
  }

  Snapshot log_;
  Duration timeout_;
  Stream stream_;
  Assembler assembler_;
  Position uploaded_;
};

void bind(Batch batch, const Binding& binding, const Mark& mark) {
  batch.bind(binding);
  batch.advance_mark(mark);
  std::move(batch).commit();
}

}  // namespace

Duration setup_timeout(const Binding& binding) {
  return std::max(binding.timeout, limits::usual_cluster_timeout);
}

void upload(Log& claimed, const Binding& binding, const Progress& progress) {
  const auto mark = Upload{claimed, binding}.run(progress);
  bind(claimed.write(), set_login_aside(claimed.folder(), binding), mark);
}

Position download(const Path& folder, const Indexer& indexer, const Binding& binding,
                  const Progress& progress) {
  bind(folder, indexer, binding, {});
  Log log{folder, Access::write, indexer};
  Stream stream{binding.address, binding.subject};
  Feed{log, stream}.catch_up(Instant::clock::now() + setup_timeout(binding), progress);
  return log.read().end();
}

void bind(const Path& folder, const Indexer& indexer, const Binding& binding, const Mark& mark) {
  const lmdb::Environment environment{Log::file_in(folder), Access::write};
  bind({environment, Tables::create(environment), indexer, system_time},
       set_login_aside(folder, binding), mark);
}

void rebind(Log& replica, const Binding& binding) {
  auto batch = replica.write();
  batch.bind(set_login_aside(replica.folder(), binding));
  std::move(batch).commit();
}

}  // namespace meshledger::eventlog
