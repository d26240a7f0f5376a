#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "mcp/executor/arguments.hpp"
#include "mcp/executor/keyring.hpp"
#include "mcp/executor/tool_filter.hpp"
#include "mcp/input/input_schema.hpp"
#include "mcp/tools/toolsets.hpp"
#include "mesh/core/requests.hpp"
#include "mesh/messages/mail_signer.hpp"
#include "platform/os/reporting.hpp"
#include "projections/store/store.hpp"
#include "workers/dispatch/dispatcher.hpp"
#include "workers/worker_settings.hpp"

namespace meshledger::mcp {

/// One of the listener's event streams: an agent's mail, or else the log.
struct Subscription {
  std::optional<AgentId> inbox{};
  /// Of the log: only this fleet's events.
  std::optional<FleetId> fleet{};
};

/// Gives a URL that opens that stream, as the holder of the secret or else as the operator.
using StreamLocator =
    std::function<Outcome<std::string>(const Subscription&, const std::optional<SecretKey>&)>;

/// What one process offers to the tools of one client. All of it outlives every call.
struct Services {
  eventlog::Log& log;
  projections::Store& store;
  const ToolFilter& tool_filter;
  const workers::WorkerSettings& worker_settings;
  const workers::Dispatcher& dispatcher;
  workers::WorkingDirectory& working_directory;
  Keyring& keyring;
  Warn warn;
  /// Empty where no listener can be had.
  StreamLocator stream_url{};
  /// False where the keyring lasts for one request only.
  bool has_session = true;
  Instant started_at = Instant::clock::now();
  /// Where this process's program lay then.
  Path started_as = std::filesystem::read_symlink("/proc/self/exe");
  /// Shared by all the clients of one executor.
  std::shared_ptr<mesh::MailSigner> mail_signer = std::make_shared<mesh::MailSigner>();
  /// Where workers start by default, and what places fleets and councils in a repository.
  const Path& directory = working_directory.directory();

  /// The one that `directory` lies in.
  std::optional<Repository> repository() const { return working_directory.repository(); }

  /// The same for another client.
  Services with(Keyring& its_keyring, StreamLocator its_stream_url) const;
  /// The same for a caller that stands in another directory.
  Services within(workers::WorkingDirectory& its_directory) const;

  mesh::AddressBook address_book(const mesh::Present& present, const mesh::Caller& caller) const;
};

/// Takes work that is to run once the client has its reply.
using AfterReply = std::function<void(std::function<void()>)>;

/// One request, as its handler sees it.
struct Call {
  const Services& services;
  Arguments arguments;
  mesh::Caller caller;
  std::optional<SecretKey> secret;
  /// What the reply may show. Every id among the arguments has been checked against it.
  mesh::Scope scope;
  /// For a query.
  AfterReply after_reply;
  /// The host's session, if the request names one.
  std::optional<SessionId> session{};

  /// A command may set this. It runs once the events are durable, and before the reply.
  std::function<void()> on_commit{};
  /// Whether the dispatcher is to act after that.
  bool needs_dispatcher = false;
  /// What was put into the ledger's folder for this decision, and is to go if it does not stand.
  std::vector<Path> staged_paths{};
  /// The ids that deciding found the arguments to stand for, which the events may not all repeat.
  std::vector<std::string> found_ids{};

  /// Where what the caller starts belongs: with its token, or else with the server's directory.
  std::optional<Repository> repository() const;
  /// The repository whose files the caller works on. It refuses a token that has strayed.
  Outcome<std::optional<Repository>> checkout(const mesh::History& history) const;

  /// For a decision that queues or stops attempts: keeps the environment for each attempt, task and
  /// landing that it asks for, and has the dispatcher act once it is committed.
  Decision dispatching(Decision decision);
};

using Answer = Outcome<JsonObject>;

/// Puts a reply off until the log is as the caller wants it. Other calls are served meanwhile,
/// and the Call is gone by then.
struct Wait {
  /// When the wait is over, unless the log grows. If that time has come, it is over now.
  std::function<Time(const mesh::Present&)> until;
  /// Bounds it whatever the clock does.
  Duration longest{};
  /// For reports of progress.
  std::string activity;
  std::function<Answer()> answer;
  /// A supervisor that is killed writes nothing, so a wait for workers must keep looking.
  bool is_for_workers = true;
  /// Gives `activity` anew whenever the log has grown.
  std::function<std::string(const mesh::History&)> news{};
  /// For a call whose work its client cancels by cancelling the call.
  std::function<void()> on_cancel{};

  static constexpr Duration endless = std::chrono::years{100};

  static Time over_if(bool is_over) { return is_over ? Time::min() : Time::max(); }
};

using Result = std::variant<JsonObject, Refusal, Wait>;

/// Reads the projections.
struct Query {
  std::function<Result(Call&)> answer;
};

/// Writes to the log, and reads nothing else. `answer` sees only what was accepted, so a request
/// that is repeated with its idempotency key gets the same reply.
struct Command {
  using Decide = std::function<Decision(Call&, const mesh::CommandContext&)>;

  Decide decide{};
  /// Gives `decide` in its place, after slow work that must not be done under the write lock.
  Decide (*prepare)(const Services&, const Arguments&) = nullptr;
  std::function<Result(const Call&, const mesh::Accepted&)> answer;
  /// For the refusals that callers expect as a result with `ok: false`, and not as an error.
  std::optional<JsonObject> (*refusal_as_result)(const Call&, const mesh::RuleContext&,
                                                 const Refusal&) = nullptr;
};

/// Takes long, so it runs on its own thread, reports progress and can be cancelled.
struct Job {
  /// The client, as the job's thread sees it.
  struct Client {
    std::function<bool()> has_cancelled;
    /// Reports progress. Without words it only says that the job goes on.
    std::function<void(const std::string& news)> tell;
  };

  using Work = std::function<Answer(const Client&)>;

  JsonObject (*run)(const eventlog::Log&, const Environment&, const mesh::Scope&,
                    const Progress&) = nullptr;
  /// In place of `run`, for work that depends on the call, which is gone by the time it runs.
  Outcome<Work> (*prepare)(const Call&) = nullptr;
};

/// A function of its arguments alone: it has no caller, ledger, clock or network.
struct Advice {
  JsonObject (*give)(const Json& input);
};

/// How a tool that reads keeps to its caller's scope.
enum class Reach : std::uint8_t {
  /// It shows only what its arguments identify. If they need not identify anything, a token is
  /// refused, so a tool that says nothing of its reach gives nothing away.
  named,
  /// It lists or searches `Call::scope`, and the catalog gives it `all_repositories`.
  listed,
  /// It shows a token only its own agent's affairs, and those of its `Call::checkout`.
  own,
  /// It shows a token nothing that belongs to a repository.
  general,
};

/// The one declaration of a tool. Its listing, its validation and its page of the manual all come
/// from this. The catalog adds the `token` and `idempotency_key` arguments where they apply.
struct Tool {
  std::string_view name;
  Toolsets toolsets;
  std::string_view description;
  InputSchema input = schemas::object({});
  std::variant<Query, Command, Job, Advice> handler;
  Reach reach = Reach::named;
  /// Of a command: a second call with the same arguments changes nothing more, even without a key.
  bool is_idempotent = false;
  /// It starts programs, which may reach anything.
  bool is_open_world = false;
  /// It ends work, which cannot be undone.
  bool is_destructive = false;
  /// Its handler may return a Wait.
  bool may_wait = false;
  Keyring::Outsider outsider = Keyring::Outsider::is_refused;
  /// Gives what an MCP client gets in place of a result that is too long for a model.
  JsonObject (*abridge)(JsonObject result) = nullptr;

  bool writes() const { return std::holds_alternative<Command>(handler); }
  bool is_read_only() const { return !writes() && !is_open_world; }
};

std::vector<Tool> spawning_tools();
std::vector<Tool> fleet_tools();
std::vector<Tool> message_tools();
std::vector<Tool> discussion_tools();
std::vector<Tool> council_tools();
std::vector<Tool> audit_tools();
std::vector<Tool> timeline_tools();
std::vector<Tool> inbox_tools();
std::vector<Tool> joining_tools();
std::vector<Tool> catch_up_tools();
std::vector<Tool> claim_tools();
std::vector<Tool> search_tools();
std::vector<Tool> routing_tools();
std::vector<Tool> template_tools();
std::vector<Tool> advice_tools();
std::vector<Tool> health_tools();
std::vector<Tool> work_receipt_tools();
std::vector<Tool> stream_tools();
std::vector<Tool> goal_tools();
std::vector<Tool> orchestration_tools();
std::vector<Tool> run_tools();
std::vector<Tool> task_tools();
std::vector<Tool> test_tools();
std::vector<Tool> landing_tools();
std::vector<Tool> attribution_tools();

}  // namespace meshledger::mcp
