#include "cli/approvals/keys/ssh_signing.hpp"

#include "cli/approvals/evidence.hpp"
#include "cli/approvals/keys/passphrase.hpp"
#include "cli/output/console.hpp"
#include "eventlog/log.hpp"
#include "platform/crypto/ssh/public_key.hpp"

namespace meshledger::cli {
namespace {

using approvals::SshKey;

/// The usual place counts too, or naming an empty folder would lift the refusal.
bool machine_has_ledger(const Settings& settings) {
  return std::ranges::any_of(std::array{settings.named_ledger, settings.usual_ledger()},
                             [](const std::optional<Path>& folder) {
                               return folder && eventlog::Log::exists_in(*folder);
                             });
}

void require_no_refusal(const std::optional<Refusal>& refusal) {
  if (refusal) throw CommandRefused{refusal->message};
}

}  // namespace

Parameter ssh_key_parameter() {
  return {.name = "--ssh-key",
          .placeholder = "FILE",
          .help = "Your SSH key: its private or its .pub file. By default git's user.signingkey"};
}

SshKey ssh_key_in(const CliArguments& args) {
  const auto& environment = args.settings.environment;
  if (const auto name = args.find("--ssh-key")) return SshKey::named(*name, environment);
  if (auto key = SshKey::of_git(repository_in(args), environment)) return *std::move(key);
  throw std::invalid_argument{"name your SSH key with --ssh-key FILE, or in git's user.signingkey"};
}

std::vector<SshKey> ssh_keys_in(const CliArguments& args) {
  if (args.has("--ssh-key")) return {ssh_key_in(args)};
  return SshKey::all_of_user(repository_in(args), args.settings.environment);
}

void require_usable(const CliArguments& args, const SshKey& key, bool is_machine) {
  if (!key.can_sign()) {
    throw CommandRefused{
        fmt::format("the private half of {} is not in ~/.ssh or in the SSH agent; name its file "
                    "with --ssh-key",
                    key.label())};
  }
  if (!is_machine && machine_has_ledger(args.settings)) require_no_refusal(key.check_files());
}

AnySignature sign_ballot(const CliArguments& args, const SshKey& key, std::string_view statement,
                         bool is_machine) {
  require_usable(args, key, is_machine);
  const bool needs_touch = ssh::is_security_key(key.signer().view());
  if (needs_touch) warn("touch your security key when it blinks");
  auto signature = value_or_throw(key.sign(statement, passphrase_from_file(args)));
  // Only now, because some agents ask once and then sign for anyone. A token's ballot needs no
  // trial: it is valid only with a touch.
  if (!is_machine && !needs_touch && machine_has_ledger(args.settings))
    require_no_refusal(try_ssh_agent(key));
  return signature;
}

std::optional<Refusal> try_ssh_agent(const SshKey& key) {
  if (!key.is_in_agent()) return std::nullopt;
  warn("testing that the SSH agent does not sign unasked; if it asks now, refuse");
  return key.check_agent();
}

void require_guarded(const SshKey& key) {
  require_no_refusal(key.check_files());
  require_no_refusal(try_ssh_agent(key));
}

}  // namespace meshledger::cli
