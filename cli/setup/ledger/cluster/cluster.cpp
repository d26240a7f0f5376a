#include "cli/current_log.hpp"
#include "cli/output/console.hpp"
#include "cli/setup/ledger/cluster/options.hpp"
#include "cli/setup/ledger/cluster/replica_status.hpp"
#include "cli/setup/ledger/empty_ledger.hpp"
#include "cli/workspace.hpp"
#include "eventlog/cluster/membership.hpp"
#include "eventlog/copy_mark.hpp"
#include "inspect/verify/verify.hpp"
#include "platform/formats/terminal.hpp"
#include "workers/dispatch/host.hpp"

namespace meshledger::cli {
namespace {

using eventlog::Access;
using eventlog::Log;

const Binding& binding_of(const Log& log) {
  if (const auto& binding = log.binding()) return *binding;
  throw CommandRefused{
      fmt::format("the ledger in {} is not in a cluster; see `meshledger cluster --help`",
                  log.folder().string())};
}

std::optional<Binding> binding_in(const Path& ledger) {
  if (!Log::exists_in(ledger)) return std::nullopt;
  return Log{ledger, Access::read, mesh::indexer()}.binding();
}

int show(const Path& ledger, bool as_json = false) {
  const auto binding = binding_of(Log{ledger, Access::read, mesh::indexer()});
  const auto replica = ReplicaStatus::of(log_to_write(ledger), binding);
  if (as_json) {
    print_json(replica.json());
  } else {
    print(replica.text());
  }
  return replica.error ? exit_status::negative : exit_status::success;
}

void create_stream_from_ledger(const CliArguments& args) {
  constexpr std::int64_t most_replicas = 5;
  auto binding = binding_in(args);
  const auto replicas = args.find_number("--replicas", 1, most_replicas);
  auto log = log_to_write(args.settings.ledger());
  if (const auto& bound = log.binding())
    throw CommandRefused{
        fmt::format("this ledger is a replica of the stream {} already", bound->address.stream)};
  if (!log.try_to_claim())
    throw CommandRefused{"another process has the ledger open; stop its servers and workers first"};
  // What a stream has taken cannot be taken back.
  if (!inspect::verify(log, {}, ProgressBar{"Verifying"}.progress()).is_clean())
    throw CommandRefused{"the ledger fails verification; see `meshledger verify`"};

  const auto end = log.read().end();
  auto stream = eventlog::create_stream(binding.address, end, log.read().root(end), replicas,
                                        eventlog::setup_timeout(binding));
  binding.address = std::move(stream.address);
  binding.subject = std::move(stream.subject);
  // The attempts and tasks that the ledger has so far are recorded under this name.
  if (binding.host.empty()) binding.host = workers::host_name();
  eventlog::upload(log, binding, ProgressBar{"Uploading"}.progress());
  std::filesystem::remove(eventlog::copy_mark_in(log.folder()));
}

int create(const CliArguments& args) {
  args.settings.require_operator("create a cluster");
  create_stream_from_ledger(args);
  return show(args.settings.ledger());
}

void fill(const Path& ledger, Binding binding, Position initial_end) {
  // Machines may share a name, and one may hold several replicas.
  if (binding.host.empty()) binding.host = workers::host_name() + '-' + short_form(fresh_uuid());
  const eventlog::Draft draft{ledger};
  const auto end = eventlog::download(draft.folder(), mesh::indexer(), binding,
                                      ProgressBar{"Fetching", "messages"}.progress());
  if (end < initial_end) {
    throw CommandRefused{
        fmt::format("the stream has only {} of its first {} events; let `cluster create` finish, "
                    "or run it again",
                    end.index, initial_end.index)};
  }
  install(draft, ledger, "join with");
}

void rebind(const Path& ledger, Binding binding, const Binding& before) {
  if (binding.subject != before.subject)
    throw CommandRefused{
        "this ledger is a replica of another stream; join with a new ledger by giving --ledger "
        "DIR"};
  if (!binding.host.empty() && binding.host != before.host)
    throw CommandRefused{
        fmt::format("this machine cannot be renamed, because its workers are recorded under the "
                    "name {}; leave out --name",
                    before.host)};
  binding.host = before.host;
  auto log = log_to_write(ledger);
  eventlog::rebind(log, binding);
}

int join(const CliArguments& args) {
  args.settings.require_operator("join a cluster");
  const auto& ledger = args.settings.ledger();
  auto binding = binding_in(args);
  const auto before = binding_in(ledger);
  if (!before) require_unused(ledger, "join with");

  auto stream = eventlog::look_up_stream(binding.address, eventlog::setup_timeout(binding));
  binding.address = std::move(stream.address);
  binding.subject = std::move(stream.subject);
  if (before) {
    rebind(ledger, std::move(binding), *before);
  } else {
    fill(ledger, std::move(binding), stream.initial_end);
  }
  return show(ledger);
}

int show_status(const CliArguments& args) {
  return show(args.settings.ledger(), args.has("--json"));
}

int abandon(const CliArguments& args) {
  args.settings.require_operator("abandon a machine");
  const auto host = args.find("HOST").value_or("");
  Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
  if (host == binding_of(workspace.log()).host)
    throw CommandRefused{"that is this machine's own name; to stop its workers, call cancel_fleet"};
  const auto ended = workers::abandon_host(workspace.log(), host);
  if (ended == 0)
    throw CommandRefused{fmt::format("no machine called {} has anything running or queued", host)};
  workspace.dispatcher().advance();
  print(fmt::format("Recorded {} as interrupted.\n", counted(ended, "attempt")));
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::cluster() {
  using enum Parameter::Takes;
  auto initial_end = binding_parameters();
  initial_end.push_back({.name = "--replicas",
                         .placeholder = "N",
                         .help = "How many NATS servers store the stream. By default 3, or 1 if "
                                 "there is only one server"});
  return {.name = "cluster",
          .summary = "Share one ledger between machines, through NATS JetStream",
          .examples = {"meshledger cluster status"},
          .choices = {
              {.name = "create",
               .summary = "Create a stream, with this ledger as the first replica",
               .examples = {"meshledger cluster create --url nats://nats1:4222 --name desk"},
               .parameters = std::move(initial_end),
               .run = create},
              {.name = "join",
               .summary = "Fill an empty ledger from a cluster's stream",
               .details = "Run it again on a replica to change its NATS servers or credentials.",
               .examples = {"meshledger cluster join --url nats://nats1:4222 --name laptop"},
               .parameters = binding_parameters(),
               .run = join},
              {.name = "status",
               .summary = "Update this replica, and show its position, lag and root",
               .details = "Exits 1 if the stream cannot be reached, or contradicts this replica.",
               .examples = {"meshledger cluster status"},
               .parameters = {json_flag()},
               .run = show_status},
              {.name = "abandon",
               .summary = "Record a lost machine's workers as interrupted",
               .examples = {"meshledger cluster abandon laptop"},
               .parameters = {{.name = "HOST",
                               .help = "The machine's name, which fleet_status shows as `host`",
                               .takes = exactly_one}},
               .run = abandon}}};
}

}  // namespace meshledger::cli
