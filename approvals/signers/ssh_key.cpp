#include "approvals/signers/ssh_key.hpp"

#include <algorithm>
#include <stdexcept>

#include <unistd.h>

#include "approvals/signers/openssh.hpp"
#include "platform/crypto/ssh/private_key.hpp"
#include "platform/crypto/ssh/public_key.hpp"
#include "platform/git/git.hpp"
#include "platform/git/repository.hpp"
#include "platform/limits.hpp"

namespace meshledger::approvals {
namespace {

constexpr std::string_view git_key_prefix = "key::";

bool is_readable_file(const Path& path) {
  std::error_code unreachable;
  return is_regular_file(path, unreachable) && access(path.c_str(), R_OK) == 0;
}

/// Empty if the file cannot be read.
std::string start_of_key_file(const Path& path) {
  return is_readable_file(path) ? read_file(path, limits::ssh_text_bytes) : "";
}

std::vector<Path> files_in_ssh_folder(const Environment& environment) {
  std::vector<Path> files;
  if (!environment.find("HOME")) return files;
  std::error_code absent;
  for (const auto& entry :
       std::filesystem::directory_iterator{environment.expand_home("~/.ssh"), absent})
    files.push_back(entry.path());
  std::ranges::sort(files);
  return files;
}

Path private_file_beside(Path file) {
  return file.extension() == ".pub" ? file.replace_extension() : file;
}

bool is_private_key(std::string_view text) {
  return text.find("PRIVATE KEY-----") != std::string_view::npos;
}

/// Nothing unless `text`, which is that of `file`, is a private key whose public half can be found.
std::optional<ssh::PrivateKeyFacts> private_key_in(const Path& file, std::string_view text,
                                                   const Environment& environment) {
  if (!is_private_key(text)) return std::nullopt;
  if (auto facts = ssh::PrivateKeyFacts::of(text)) return facts;
  // The older formats, those of OpenSSL, encrypt the public half too.
  if (const auto key = OpenSsh{environment}.public_half_of(text))
    return ssh::PrivateKeyFacts{.public_key = std::string{key->view()}};
  const auto key = ssh::key_in(start_of_key_file(file.string() + ".pub"));
  if (!key) return std::nullopt;
  return ssh::PrivateKeyFacts{.public_key = *key, .is_encrypted = true};
}

/// The public key in a file of either half, as a line.
std::string public_line_of(const Path& file, const Environment& environment) {
  auto text = read_whole_file(file, limits::ssh_text_bytes);
  if (!is_private_key(text)) return text;
  if (const auto facts = private_key_in(file, text, environment))
    return ssh::format_key(facts->public_key);
  throw std::invalid_argument{
      "its public half cannot be read; save what `ssh-keygen -y` prints for it in a .pub file "
      "beside it"};
}

/// Whether it looks like a key, and not like a file's name.
bool is_key_text(std::string_view name) {
  return name.starts_with(git_key_prefix) || name.find(" AAAA") != std::string_view::npos ||
         is_private_key(name);
}

Signer ssh_signer_in(std::string_view line) {
  if (line.starts_with(git_key_prefix)) line.remove_prefix(git_key_prefix.size());
  if (auto signer = Signer::from(ssh::parse_key(line))) return *std::move(signer);
  throw std::logic_error{"an SSH key is of no kind of signer"};
}

}  // namespace

SshKey::SshKey(Signer signer, Environment environment, std::optional<Path> file)
    : signer_{std::move(signer)}, environment_{std::move(environment)}, file_{std::move(file)} {}

SshKey SshKey::named(const std::string& name, const Environment& environment) {
  const bool is_text = is_key_text(name);
  try {
    if (is_text) return {ssh_signer_in(name), environment};
    const auto file = environment.expand_home(name);
    if (std::error_code absent; !exists(file, absent) || is_directory(file))
      throw std::invalid_argument{"there is no such file; name one such as ~/.ssh/id_ed25519.pub"};
    return {ssh_signer_in(public_line_of(file, environment)), environment, file};
  } catch (const std::invalid_argument& fault) {
    throw std::invalid_argument{fmt::format("{} cannot be used as an SSH key: {}",
                                            is_text ? "that text" : name, fault.what())};
  }
}

std::optional<SshKey> SshKey::of_git(const Path& directory, const Environment& environment) {
  const git::Git git{absolute(directory), environment, run_to_end};
  auto name = git.ask({"config", "--get", "user.signingkey"}).value_or("");
  if (name.empty()) return std::nullopt;
  if (!is_key_text(name)) {
    auto file = environment.expand_home(name);
    // Git runs ssh-keygen at the top of the checkout.
    if (file.is_relative()) file = git::top_of(absolute(directory)).value_or(directory) / file;
    const bool is_for_ssh = git.ask({"config", "--get", "gpg.format"}) == "ssh";
    if (!is_for_ssh && !is_readable_file(file)) return std::nullopt;
    name = file.string();
  }
  try {
    return named(name, environment);
  } catch (const std::invalid_argument& fault) {
    throw std::invalid_argument{fmt::format("in git's user.signingkey, {}", fault.what())};
  }
}

std::vector<SshKey> SshKey::all_of_user(const Path& directory, const Environment& environment) {
  std::vector<SshKey> keys;
  const auto add = [&](const auto& find) {
    try {
      const std::optional<SshKey> key = find();
      if (key && std::ranges::count(keys, key->signer(), &SshKey::signer) == 0)
        keys.push_back(*key);
    } catch (const std::exception&) {
      return;  // One key's fault must not hide the others.
    }
  };
  add([&] { return of_git(directory, environment); });
  for (const auto& file : files_in_ssh_folder(environment)) {
    if (file.extension() == ".pub" && is_readable_file(file) &&
        is_readable_file(private_file_beside(file)))
      add([&] { return named(file, environment); });
  }
  if (!environment.locate("ssh-add")) return keys;
  for (const auto& signer : OpenSsh{environment}.keys_in_agent())
    add([&] { return SshKey{signer, environment}; });
  return keys;
}

SshKey SshKey::among(const std::vector<SshKey>& known, const Signer& signer,
                     const Environment& environment) {
  const auto found = std::ranges::find(known, signer, &SshKey::signer);
  return found == known.end() ? SshKey{signer, environment} : *found;
}

std::string SshKey::label() const {
  return file_ ? file_->string() : ssh::fingerprint_of(signer_.view());
}

std::vector<SshKey::PrivateFile> SshKey::private_files() const {
  auto paths = files_in_ssh_folder(environment_);
  if (file_) paths.insert(paths.begin(), private_file_beside(*file_));
  std::vector<PrivateFile> files;
  for (const auto& path : paths) {
    const auto facts = private_key_in(path, start_of_key_file(path), environment_);
    if (facts && facts->public_key == signer_.view()) {
      files.push_back({.path = path,
                       .is_encrypted = facts->is_encrypted,
                       .asks_for_touch = facts->asks_for_touch});
    }
  }
  return files;
}

bool SshKey::is_in_agent() const {
  return std::ranges::count(OpenSsh{environment_}.keys_in_agent(), signer_) > 0;
}

bool SshKey::can_sign() const { return is_in_agent() || !private_files().empty(); }

Outcome<AnySignature> SshKey::ask_to_sign(std::string_view statement,
                                          const std::optional<std::string>& passphrase) const {
  const OpenSsh openssh{environment_};
  const auto files = private_files();
  if ((files.empty() || !passphrase) && is_in_agent())
    return openssh.sign_in_agent(signer_, statement);
  if (files.empty()) {
    return refuse(Refusal::not_found,
                  "its private half is not in ~/.ssh or in the SSH agent; name its file with "
                  "--ssh-key");
  }
  const auto& file = files.front();
  auto signature =
      openssh.sign_with_file(file.path, statement, file.is_encrypted ? passphrase : std::nullopt);
  if (signature || !file.is_encrypted || passphrase || isatty(STDIN_FILENO) != 0) return signature;
  return refuse(Refusal::not_allowed, "{}; run this at a terminal, or give --passphrase-file",
                signature.refusal().message);
}

Outcome<AnySignature> SshKey::sign(std::string_view statement,
                                   const std::optional<std::string>& passphrase) const {
  auto signature = ask_to_sign(statement, passphrase);
  if (!signature) {
    return refuse(signature.refusal().code, "cannot sign with {}: {}", label(),
                  signature.refusal().message);
  }
  if (signer_.has_signed(statement, *signature)) return signature;
  if (ssh::is_security_key(signer_.view()) && !signer_.shows_presence(*signature)) {
    return refuse(Refusal::not_allowed,
                  "{} signed without a touch, which any program could have it do; make a key "
                  "without `-O no-touch-required`",
                  label());
  }
  return refuse(Refusal::bad_signature,
                "ssh-keygen's signature is not a valid one by {}; check that the .pub file belongs "
                "to the private key",
                label());
}

std::optional<Refusal> SshKey::check_files() const {
  for (const auto& file : private_files()) {
    if (file.is_encrypted || file.asks_for_touch) continue;
    if (ssh::is_security_key(signer_.view())) {
      return refuse(Refusal::not_allowed,
                    "{} signs without a touch, so any program could sign with it; make a key "
                    "without `-O no-touch-required`",
                    file.path.string());
    }
    return refuse(Refusal::not_allowed,
                  "{} has no passphrase, so any program could sign with it; make a new key, or "
                  "add a passphrase with `ssh-keygen -p`",
                  file.path.string());
  }
  return std::nullopt;
}

std::optional<Refusal> SshKey::check_agent() const {
  if (!is_in_agent() || !OpenSsh{environment_}.agent_signs_unattended(signer_)) return std::nullopt;
  return refuse(Refusal::not_allowed,
                "the SSH agent signs with {} without a prompt or a touch, so any program could; "
                "take the key out with `ssh-add -d`, or add it again with `ssh-add -c`",
                label());
}

}  // namespace meshledger::approvals
