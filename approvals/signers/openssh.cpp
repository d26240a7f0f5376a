#include "approvals/signers/openssh.hpp"

#include <functional>
#include <stdexcept>

#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/crypto/ssh/public_key.hpp"
#include "platform/crypto/ssh/signature.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/checkout.hpp"
#include "platform/os/process.hpp"
#include "schema/limits.hpp"

namespace meshledger::approvals {
namespace {

/// Where a program finds the `key` of its OpenSshCommand.
constexpr const char* passed_key = "/dev/fd/3";

int run_unattended(const Invocation& invocation) {
  return run_within(limits::unattended_signature, invocation);
}

struct OpenSshCommand {
  std::string program;
  std::vector<std::string> arguments;
  std::string_view input{};
  std::string_view key{};

  /// Its output, or else a refusal in its own words.
  Outcome<std::string> run(const Environment& environment,
                           const std::function<int(const Invocation&)>& runner) const {
    const auto path = environment.locate(program);
    if (!path) throw std::runtime_error{program + " is not on PATH; install OpenSSH's client"};
    // ssh-keygen reads what it signs only after its prompt, so nobody may change that meanwhile.
    const auto sealed_input = sealed_memory_file(input);
    const auto key_file = sealed_memory_file(key);
    if (fchmod(key_file.number(), S_IRUSR) != 0) throw_errno("cannot pass a key to " + program);
    const auto output = memory_file();
    const auto errors = memory_file();
    const int status = runner({.program = *path,
                               .arguments = arguments,
                               .environment = environment,
                               .descriptors = {sealed_input.number(), output.number(),
                                               errors.number(), key_file.number()}});
    if (status == 0) return content_of(output);
    auto lines = git::lines_in(start_of(content_of(errors), limits::remark_bytes));
    for (auto& line : lines) line = trimmed(line);
    std::erase_if(lines, [](const auto& line) { return line.empty() || line.starts_with('@'); });
    if (lines.empty()) return refuse(Refusal::not_allowed, "{} {}", program, describe_exit(status));
    return refuse(Refusal::not_allowed, "{} said: {}", program, fmt::join(lines, " "));
  }
};

OpenSshCommand signing_command(const std::string& key_file, std::string_view name_space,
                               std::string_view input, std::string_view key = {}) {
  return {.program = "ssh-keygen",
          .arguments = {"-q", "-Y", "sign", "-n", std::string{name_space}, "-f", key_file},
          .input = input,
          .key = key};
}

Outcome<AnySignature> signature_from(const Outcome<std::string>& output) {
  if (!output) return output.refusal();
  if (auto signature = ssh::signature_in(*output)) return *std::move(signature);
  return refuse(Refusal::bad_signature, "ssh-keygen printed no signature");
}

std::optional<Signer> signer_on(std::string_view line) {
  return Signer::from(ssh::key_in(line).value_or(""));
}

}  // namespace

std::vector<Signer> OpenSsh::keys_in_agent() const {
  std::vector<Signer> keys;
  if (!environment_.find("SSH_AUTH_SOCK")) return keys;
  const auto listing =
      OpenSshCommand{.program = "ssh-add", .arguments = {"-L"}}.run(environment_, run_unattended);
  for (const auto& line : git::lines_in(listing ? *listing : "")) {
    if (auto key = signer_on(line)) keys.push_back(*std::move(key));
  }
  return keys;
}

std::optional<Signer> OpenSsh::public_half_of(std::string_view private_key) const {
  const OpenSshCommand command{
      .program = "ssh-keygen", .arguments = {"-y", "-P", "", "-f", passed_key}, .key = private_key};
  const auto line = command.run(environment_, run_to_end);
  return line ? signer_on(*line) : std::nullopt;
}

Outcome<AnySignature> OpenSsh::sign_with_file(const Path& file, std::string_view statement,
                                              const std::optional<std::string>& passphrase) const {
  auto environment = environment_;
  environment.erase({"SSH_AUTH_SOCK"});
  // Its input is no terminal, so wherever there is a display it would look for a dialog program.
  const bool prefers_terminal =
      isatty(STDIN_FILENO) != 0 && !environment.find("SSH_ASKPASS_REQUIRE");
  if (passphrase || prefers_terminal) environment.set("SSH_ASKPASS_REQUIRE", "never");
  // With no terminal at all, it takes the first line of its input for the passphrase.
  const auto input = (passphrase ? *passphrase + '\n' : "").append(statement);
  return signature_from(signing_command(absolute(file), ssh::signature_namespace, input)
                            .run(environment, passphrase ? run_to_end : run_at_terminal));
}

Outcome<AnySignature> OpenSsh::sign_in_agent(const Signer& key, std::string_view statement) const {
  return signature_from(signing_command(passed_key, ssh::signature_namespace, statement, key.text())
                            .run(environment_, run_to_end));
}

bool OpenSsh::agent_signs_unattended(const Signer& key) const {
  const auto signature =
      signature_from(signing_command(passed_key, "meshledger-trial", "trial\n", key.text())
                         .run(environment_, run_unattended));
  return signature && !key.shows_presence(*signature);
}

}  // namespace meshledger::approvals
