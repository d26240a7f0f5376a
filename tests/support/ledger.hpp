#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "mcp/executor/tool_executor.hpp"
#include "mesh/fleets/rules.hpp"

namespace meshledger::testing {

using Fields = std::initializer_list<JsonField>;
using Names = std::vector<std::string>;
using Checks = std::multiset<std::string>;

/// Throws if `text` is no JSON.
Json json(std::string_view text);
std::string str(const Json& string);
/// The value that a JSON pointer such as `/tasks/0/name` names. Throws if there is none.
const Json& at_pointer(const Json& root, const std::string& pointer);
Json& at_pointer(Json& root, const std::string& pointer);

/// The corpus's clean ledger as MeshFleet would export it, with more kinds of text.
Json meshfleet_ledger();

/// The arguments of `record_work_receipt`, with `changes` and then a hash to match. Its evidence
/// must be given in sorted order.
JsonObject work_receipt(Fields changes = {});

/// An agent that is recorded as running, with no process behind it.
struct Worker {
  std::string id;
  AttemptId attempt;
  SecretKey secret;

  Actor actor() const;
};

struct Joined {
  std::string id;
  std::string token;
};

/// An agent whose id is `name`, and its first attempt.
mesh::NewAgent new_agent(const std::string& fleet, const std::string& name,
                         const std::optional<AgentId>& parent = std::nullopt);

/// A real ledger in a temporary folder, with a clock that the test sets.
class Ledger {
 public:
  Ledger();
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger();

  const Path& path() const { return folder_.path(); }
  eventlog::Log& log();
  projections::Store& store();
  mcp::ToolExecutor& executor();
  std::uint64_t size() { return log().read().end().index; }

  mcp::Answer ask(std::string_view tool, Json arguments);
  /// Throws if the call is refused.
  Json call(std::string_view tool, Fields arguments = {});
  /// Throws unless the call is refused and writes nothing. Returns "code: message".
  std::string refusal(std::string_view tool, Fields arguments) {
    return refusal_of(tool, object_of(arguments));
  }
  std::string refusal_of(std::string_view tool, Json arguments);

  /// Decides and commits a command without a tool, and so without starting any process. Returns
  /// the code of its refusal, or the kinds of its events.
  template <class Command>
  std::string decide(const Command& command, const std::optional<Worker>& caller = std::nullopt) {
    return decide_by(mesh::rule_for(command), caller);
  }

  /// Records a fleet whose agents have these names as their ids, and are running.
  std::vector<Worker> start_agents(const std::string& fleet, const Names& agents);
  Worker start(const AttemptQueued& attempt);
  /// Holds the workers' locks, as supervisors do, so that no tool finds them lost.
  void supervise(const std::vector<Worker>& workers);
  void end(const Worker& worker, AgentStatus status);
  /// These two act in the fleet "f", and return the message's id.
  std::string send(const std::string& from, const std::string& to, Fields more = {});
  std::string propose(int quorum, Fields more = {});
  Json vote(const std::string& council, const std::string& voter, bool approve, Fields more = {});

  template <class Command>
  std::string decide_as_operator(const Command& command) {
    return decide_by(mesh::rule_for(command), std::nullopt, Actor::the_operator());
  }

  /// Joins the fleet "team" without binding the executor's session, so that the test stays the
  /// operator.
  Joined join(const std::string& name);
  /// Makes the executor's directory a git repository, as far as claims can tell.
  void make_repository() const;

  /// Returns the person's key.
  SecretKey enrol(const std::string& name);
  void import(Json meshfleet);
  /// Returns what `decide` does.
  std::string redact(const std::vector<Position>& events);

  /// Appends a command without asking the rules.
  void forge(const Actor& actor, std::vector<Body> bodies);
  /// Closes the ledger, hands its LMDB file to `edit`, and commits that.
  void edit_log(const std::function<void(lmdb::Transaction&)>& edit);
  /// Runs SQL on the projections from a connection of its own.
  void edit_rows(const std::string& sql) const;
  /// Every row of every table, caught up.
  Names dump();
  /// Like a process that ends. The next use opens the ledger again.
  void close();

  /// The checks that verifying finds errors with, and warnings.
  Checks caught();
  Checks anomalies();

  Time now = from_milliseconds(1'800'000'000'000);
  Names warnings;

 private:
  struct Open;
  Open& open();
  std::string decide_by(const mesh::Rule& rule, const std::optional<Worker>& caller,
                        const Actor& otherwise = Actor::system());

  TemporaryFolder folder_;
  std::vector<FileLock> locks_;
  std::unique_ptr<Open> open_;
};

}  // namespace meshledger::testing
