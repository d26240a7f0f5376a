#include "tests/support/ledger.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>

#include "inspect/transfer/import.hpp"
#include "inspect/verify/verify.hpp"
#include "mcp/tools/catalog.hpp"
#include "mesh/approvers/rules.hpp"
#include "mesh/attempts/rules.hpp"
#include "mesh/redaction/rules.hpp"
#include "projections/store/tables.hpp"
#include "schema/limits.hpp"

namespace meshledger::testing {
namespace {

Checks checks_of(const inspect::Findings& findings) {
  Checks checks;
  for (const auto& finding : findings.kept()) checks.emplace(finding.check().id());
  return checks;
}

Names rows_of(sqlite::Database& database) {
  Names rows;
  for (const auto& table : projections::tables) {
    for (auto each = database.rows(fmt::format("SELECT * FROM {}", table.name)); each.next();) {
      auto& row = rows.emplace_back(table.name);
      for (int column = 0; column < each.width(); ++column) {
        const auto cell = each.cell(column);
        row += '|';
        if (const auto* text = std::get_if<std::string_view>(&cell))
          row += fmt::format("'{}'", *text);
        if (const auto* number = std::get_if<std::int64_t>(&cell)) row += std::to_string(*number);
        if (const auto* fraction = std::get_if<double>(&cell)) row += fmt::to_string(*fraction);
      }
    }
  }
  return rows;
}

}  // namespace

Json json(std::string_view text) { return *parse_json(text); }

std::string str(const Json& string) { return as_string(string); }

const Json& at_pointer(const Json& root, const std::string& pointer) {
  return root.at(Json::json_pointer{pointer});
}

Json& at_pointer(Json& root, const std::string& pointer) {
  return root.at(Json::json_pointer{pointer});
}

Json meshfleet_ledger() {
  auto ledger = json(read_whole_file(Path{MESHLEDGER_CORPUS} / "records.json", limits::mebibyte));
  for (const auto& [collection, key] : {std::pair{"messages", "payload"}, {"receipts", "note"}}) {
    for (auto& record : as_object(ledger.at(collection))) {
      if (member_of(record.second, key).is_object())
        record.second.at(key) = to_text(record.second.at(key));
    }
  }
  set_member(as_object(at_pointer(ledger, "/fleets/build")), "label", "no field stands for this");
  set_member(as_object(at_pointer(ledger, "/receipts/handoff:builder:ack")), "note", "on it");
  auto& tester = as_object(at_pointer(ledger, "/agents/tester"));
  set_member(tester, "output", "all pass");
  set_member(tester, "diagnostics", json(R"([{"severity": "warning", "message": "slow"}])"));
  return ledger;
}

JsonObject work_receipt(Fields changes) {
  auto receipt = object_of(changes, as_object(json(R"({
      "schema": "hermes.kanban-result/v1", "task_id": "t_1", "run_id": 1, "assignee": "ada",
      "terminal_outcome": "completed", "result_contract": "ok", "quality_gate": "passed",
      "completed_at": 1790000000, "evidence": [{"kind": "git_commit", "handle": "abc"}]})")));
  set_member(receipt, "payload_sha256", sha256({to_text(receipt)}).hex());
  return receipt;
}

Actor Worker::actor() const {
  return {.id = AgentId{id}, .kind = ActorKind::worker, .assurance = Assurance::authenticated};
}

mesh::NewAgent new_agent(const std::string& fleet, const std::string& name,
                         const std::optional<AgentId>& parent) {
  return {.agent = {.agent = AgentId{name},
                    .fleet = FleetId{fleet},
                    .role = name + "-role",
                    .prompt = Text::salted("work"),
                    .parent = parent,
                    .depth_limit = 3},
          .attempt = {.attempt = AttemptId::fresh(),
                      .agent = AgentId{name},
                      .runtime = "none",
                      .host = "here",
                      .directory = "/",
                      .allowance = {.overall = 100, .per_runtime = 100},
                      .requester = parent}};
}

struct Ledger::Open {
  explicit Open(Ledger& ledger)
      : warn{[&ledger](const std::string& warning) { ledger.warnings.push_back(warning); }},
        log{ledger.path(), eventlog::Access::write, mesh::indexer(),
            [&ledger] { return ledger.now; }},
        store{log, warn},
        dispatcher{log, MESHLEDGER_PROGRAM, warn},
        working_directory{log, ledger.path()},
        keyring{working_directory, {}},
        executor{{.log = log,
                  .store = store,
                  .tool_filter = tool_filter,
                  .worker_settings = worker_settings,
                  .dispatcher = dispatcher,
                  .working_directory = working_directory,
                  .keyring = keyring,
                  .warn = warn}} {}

  Warn warn;
  eventlog::Log log;
  projections::Store store;
  mcp::ToolFilter tool_filter{Environment{}};
  workers::WorkerSettings worker_settings{{}, MESHLEDGER_PROGRAM};
  workers::Dispatcher dispatcher;
  workers::WorkingDirectory working_directory;
  mcp::Keyring keyring;
  mcp::ToolExecutor executor;
};

Ledger::Ledger() { open(); }

Ledger::~Ledger() = default;

Ledger::Open& Ledger::open() {
  if (!open_) open_ = std::make_unique<Open>(*this);
  return *open_;
}

void Ledger::close() { open_.reset(); }

eventlog::Log& Ledger::log() { return open().log; }
projections::Store& Ledger::store() { return open().store; }
mcp::ToolExecutor& Ledger::executor() { return open().executor; }

mcp::Answer Ledger::ask(std::string_view tool, Json arguments) {
  auto answer = executor().call(*mcp::find_tool(tool), std::move(arguments));
  executor().follow_up();
  return answer;
}

Json Ledger::call(std::string_view tool, Fields arguments) {
  const auto answer = ask(tool, object_of(arguments));
  if (!answer) throw std::runtime_error{"refused: " + answer.refusal().message};
  return *answer;
}

std::string Ledger::refusal_of(std::string_view tool, Json arguments) {
  const auto before = size();
  const auto answer = ask(tool, std::move(arguments));
  if (answer) throw std::runtime_error{"accepted: " + to_text(*answer)};
  if (size() != before) throw std::runtime_error{"a refused call wrote to the log"};
  return fmt::format("{}: {}", answer.refusal().code.name, answer.refusal().message);
}

std::string Ledger::decide_by(const mesh::Rule& rule, const std::optional<Worker>& caller,
                              const Actor& otherwise) {
  auto batch = log().write();
  const auto who = caller ? mesh::identify(mesh::History{batch}, caller->secret.public_key())
                          : mesh::Caller{.actor = otherwise};
  const auto accepted = who ? mesh::execute(batch, *who, rule) : who.refusal();
  if (!accepted) return std::string{accepted.refusal().code.name};
  std::vector<std::string_view> kinds;
  for (const auto& event : accepted->events) kinds.push_back(kind_of(event.body));
  std::move(batch).commit();
  return fmt::to_string(fmt::join(kinds, " "));
}

std::vector<Worker> Ledger::start_agents(const std::string& fleet, const Names& agents) {
  mesh::SpawnFleet command{
      .fleet = {.fleet = FleetId{fleet}, .repository = open().working_directory.repository()},
      .new_agents = {}};
  for (const auto& name : agents) command.new_agents.push_back(new_agent(fleet, name));
  mesh::record(log(), command);
  std::vector<Worker> workers;
  workers.reserve(agents.size());
  for (const auto& each : command.new_agents) workers.push_back(start(each.attempt));
  return workers;
}

Worker Ledger::start(const AttemptQueued& attempt) {
  Worker worker{
      .id = attempt.agent.str(), .attempt = attempt.attempt, .secret = SecretKey::generate()};
  mesh::record(log(), mesh::StartAttempt{{.attempt = attempt.attempt,
                                          .agent = attempt.agent,
                                          .key = worker.secret.public_key()}});
  return worker;
}

void Ledger::supervise(const std::vector<Worker>& workers) {
  for (const auto& worker : workers) {
    const workers::AttemptFolder folder{path(), worker.attempt};
    create_private_folder(folder.path);
    locks_.emplace_back(Descriptor::open(folder.lock(), O_RDONLY | O_CREAT),
                        FileLock::Mode::exclusive);
  }
}

void Ledger::end(const Worker& worker, AgentStatus status) {
  mesh::record(log(), mesh::EndAttempt{.ending = {.attempt = worker.attempt,
                                                  .agent = AgentId{worker.id},
                                                  .status = status,
                                                  .result_contract = ResultContract::ok,
                                                  .output = Text::salted("done")}});
}

std::string Ledger::send(const std::string& from, const std::string& to, Fields more) {
  const auto usual = object_of({{"from_agent_id", from},
                                {"to_agent_id", to},
                                {"fleet_id", "f"},
                                {"type", "handoff"},
                                {"payload", "hello"}});
  return str(ask("send_message", object_of(more, usual))->at("message_id"));
}

std::string Ledger::propose(int quorum, Fields more) {
  const auto usual =
      object_of({{"proposer", "lead"}, {"fleet_id", "f"}, {"subject", "ship"}, {"quorum", quorum}});
  return str(ask("open_ratification", object_of(more, usual))->at("message_id"));
}

Json Ledger::vote(const std::string& council, const std::string& voter, bool approve, Fields more) {
  return *ask(
      "cast_vote",
      object_of(more,
                object_of({{"message_id", council}, {"agent_id", voter}, {"approve", approve}})));
}

void Ledger::import(Json meshfleet) {
  const auto refusal = inspect::append_import(
      log(), "agent-mesh.json", inspect::translate(inspect::Document{std::move(meshfleet)}),
      ignore_progress);
  if (refusal) throw std::runtime_error{"refused: " + refusal->message};
}

std::string Ledger::redact(const std::vector<Position>& events) {
  return decide_as_operator(mesh::Redact{.events = events, .reason = Text::salted("leaked")});
}

Joined Ledger::join(const std::string& name) {
  const auto joined = call("join_fleet", {{"fleet", "team"}, {"name", name}});
  open().keyring.forget(SecretKey::from_token(str(joined.at("token"))).value().public_key());
  return {.id = str(joined.at("agent_id")), .token = str(joined.at("token"))};
}

void Ledger::make_repository() const {
  std::filesystem::create_directory(path() / ".git");
  write_file(path() / ".git/HEAD", "ref: refs/heads/main\n");
}

SecretKey Ledger::enrol(const std::string& name) {
  const auto key = SecretKey::generate();
  const auto outcome =
      decide_as_operator(mesh::Enrol{{.name = AgentId{name}, .key = key.public_key()}});
  if (outcome != "ApproverEnrolled") throw std::runtime_error{"refused: " + outcome};
  return key;
}

void Ledger::forge(const Actor& actor, std::vector<Body> bodies) {
  auto batch = log().write();
  batch.append(actor, std::move(bodies));
  std::move(batch).commit();
}

void Ledger::edit_log(const std::function<void(lmdb::Transaction&)>& edit) {
  close();
  const lmdb::Environment environment{eventlog::Log::file_in(path()), lmdb::Access::write};
  lmdb::Transaction transaction{environment, lmdb::Access::write};
  edit(transaction);
  transaction.commit();
}

void Ledger::edit_rows(const std::string& sql) const {
  sqlite::Database{path() / "projections.db", sqlite::Database::Mode::write}.execute(sql.c_str());
}

Names Ledger::dump() { return store().ask(rows_of); }

Checks Ledger::caught() { return checks_of(inspect::verify(log(), {}, ignore_progress).caught); }

Checks Ledger::anomalies() {
  return checks_of(inspect::verify(log(), {}, ignore_progress).anomalies);
}

}  // namespace meshledger::testing
