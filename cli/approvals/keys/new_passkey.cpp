#include "cli/approvals/keys/new_passkey.hpp"

#include <iostream>
#include <thread>

#include "bridges/listener/listener.hpp"
#include "bridges/web/passkeys/address.hpp"
#include "bridges/web/passkeys/invitation.hpp"
#include "cli/output/console.hpp"
#include "cli/output/style.hpp"
#include "cli/workspace.hpp"
#include "mesh/approvers/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/os/process.hpp"

namespace meshledger::cli {
namespace {

constexpr std::chrono::milliseconds between_looks{100};

/// A listener at the address that `serve` would take, on a thread of its own.
class TemporaryListener {
 public:
  explicit TemporaryListener(const mcp::Services& process)
      : listener_{process, {.binding = bridges::binding_in(process.worker_settings.environment)}},
        thread_{[this, &process] {
          mcp::attempt([this] { listener_.run(closing_.reader); }, process.warn);
        }} {}
  TemporaryListener(const TemporaryListener&) = delete;
  TemporaryListener& operator=(const TemporaryListener&) = delete;
  ~TemporaryListener() { closing_.writer = {}; }

  const std::string& base() const { return listener_.base(); }

 private:
  bridges::Listener listener_;
  Pipe closing_ = Pipe::open();
  std::jthread thread_;
};

/// Asking the rules now spares a person from making a passkey in vain.
void require_free_name(Workspace& workspace, const AgentId& name) {
  const auto caller = workspace.caller();
  const auto log = workspace.log().read();
  const mesh::History history{log};
  const auto enrolled = mesh::approver_named(history, name);
  if (enrolled && enrolled->is_machine)
    throw CommandRefused{fmt::format("{} is enrolled as a machine; choose another name", name)};
  if (enrolled) return;
  const mesh::RuleContext context{
      .history = history, .caller = caller, .now = workspace.log().now()};
  value_or_throw(mesh::decide(context, mesh::Enrol{{.name = name, .key = PublicKey::random()}}));
}

Signer invite(Workspace& workspace, const AgentId& name, const std::string& base) {
  const auto page = value_or_throw(web::address_for_passkeys(base));
  const auto& interrupt = interruption();
  const web::Invitation invitation{workspace.log().folder(), name, page};
  const Style style{workspace.worker_settings().environment, workspace.log().now()};
  // Standard output is for the policy's entry alone.
  std::cerr << style.wrapped({fmt::format("Open this link within {} minutes, to make a passkey "
                                          "for {}. It works once:",
                                          web::Invitation::lifetime.count(), name)})
            << printable_lines(invitation.link(), "  ");

  const auto deadline = Instant::clock::now() + web::Invitation::lifetime;
  while (Instant::clock::now() < deadline && wait_while_wanted(interrupt, between_looks)) {
    if (auto key = invitation.answer()) return *std::move(key);
  }
  throw CommandRefused{
      "no passkey was made, and the link no longer works; run the command again for a new one"};
}

}  // namespace

Signer await_new_passkey(const CliArguments& args, const AgentId& name) {
  Workspace workspace{args.settings, Workspace::IfAbsent::create};
  require_free_name(workspace, name);
  if (const auto base = web::announced_page(workspace.log().folder()))
    return invite(workspace, name, *base);

  std::optional<TemporaryListener> listener;
  try {
    listener.emplace(workspace.executor().services());
  } catch (const std::exception& failure) {
    throw CommandRefused{fmt::format(
        "the link cannot be served: {}. Start `meshledger serve` at the address where you will "
        "vote, and run this command again beside it",
        failure.what())};
  }
  return invite(workspace, name, listener->base());
}

}  // namespace meshledger::cli
