#include "mesh/testing/rules.hpp"

#include "mesh/core/event_indexer.hpp"
#include "mesh/replay/redecide.hpp"

namespace meshledger::mesh {
namespace {

const Tag<TestsRan> test_run_tag{'e', 'r'};
const Tag<TestsRan> tests_on_tree_tag{'e', 't'};
const Tag<TestsRan> tests_of_agent_tag{'e', 'a'};

/// Names are in hex, so that none can pass for more fields or lines.
std::string statement_line(std::string_view kind, const TestResult& result) {
  return fmt::format(
      "{} {} {} {} {} {} {} {} {} {} {}\n", kind, to_hex(result.name), result.command.hex(),
      name_of(result.status), result.exit_code ? fmt::to_string(*result.exit_code) : "none",
      result.duration.count(), result.tries, result.has_network ? "network" : "loopback",
      result.output_bytes, result.output_digest.hex(), result.output_end.digest().hex());
}

bool is_consistent(const TestResult& result) {
  return result.tries > 0 && result.has_passed() == (result.exit_code == 0);
}

}  // namespace

Key<TestsRan> keys::test_runs() { return {test_run_tag, {}}; }
Key<TestsRan> keys::test_run(const TestRunId& id) { return {test_run_tag, {id.str()}}; }
Key<TestsRan> keys::tests_on(std::string_view tree) { return {tests_on_tree_tag, {tree}}; }
Key<TestsRan> keys::tests_of(const AgentId& agent) { return {tests_of_agent_tag, {agent.str()}}; }

std::string test_statement(const LedgerId& ledger, const TestsRan& run) {
  auto statement = fmt::format(
      "meshledger tests v1\nledger {}\nrun {}\ncommit {}\ntree {}\npurpose {}\n"
      "agent {}\nsandbox {}\n",
      ledger, run.id, run.commit, run.tree, name_of(run.purpose),
      run.agent ? run.agent->str() : "none", name_of(run.sandbox));
  if (run.setup) statement += statement_line("setup", *run.setup);
  for (const auto& result : run.results) statement += statement_line("test", result);
  return statement;
}

Seal seal_for(const LedgerId& ledger, const TestsRan& run, const SecretKey& key) {
  return {.key = key.public_key(), .signature = key.sign(test_statement(ledger, run))};
}

bool has_valid_seal(const LedgerId& ledger, const TestsRan& run) {
  return run.seal.key.has_signed(test_statement(ledger, run), run.seal.signature);
}

Decision decide(const RuleContext& context, const RecordTests& command) {
  const auto& run = command.run;
  if (context.caller.actor != Actor::system())
    return refuse(Refusal::not_allowed, "only meshledger itself records a run of the tests");
  if (context.history.has(keys::test_run(run.id)))
    return refuse(Refusal::id_taken, "there is already a test run {}", run.id);
  if (run.is_set_up() == run.results.empty() || (run.setup && !is_consistent(*run.setup)) ||
      !std::ranges::all_of(run.results, is_consistent))
    return refuse(Refusal::false_evidence, "the results of test run {} contradict each other",
                  run.id);
  if (!has_valid_seal(context.history.ledger(), run))
    return refuse(Refusal::bad_signature, "test run {} is not what its key signed", run.id);
  if (!command.repository) return emit(run);
  return emit(run, RepositoryNoted{.subject = run.id.str(), .repository = *command.repository});
}

std::optional<Refusal> check_passed(const History& history, const TestRunId& id,
                                    std::string_view commit) {
  const auto run = history.last(keys::test_run(id));
  if (run && run->commit == commit && run->has_passed()) return std::nullopt;
  return refuse(Refusal::false_evidence, "{} is no test run that passed on commit {}", id, commit);
}

IndexChanges EventIndexer::operator()(const TestsRan& event) const {
  IndexChanges changes{.added = {keys::test_run(event.id), keys::tests_on(event.tree)}};
  if (event.agent) changes.added.push_back(keys::tests_of(*event.agent));
  return changes;
}

Decision Redecider::operator()(const TestsRan& event) const {
  const auto* note = at<RepositoryNoted>(1);
  if (note == nullptr) return decide(context, RecordTests{.run = event});
  return decide(context, RecordTests{.run = event, .repository = note->repository});
}

}  // namespace meshledger::mesh
