#include "approvals/signers/key_file.hpp"

#include <algorithm>
#include <array>

#include <fcntl.h>
#include <openssl/evp.h>
#include <unistd.h>

#include "cli/command_refused.hpp"
#include "mesh/core/names.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {
namespace {

enum class PromptCount : std::uint8_t { once, twice };

/// Nothing if there is neither a file nor a terminal.
std::optional<std::string> passphrase_in(const CliArguments& args, const std::string& prompt,
                                         PromptCount prompt_count) {
  if (const auto file = args.find("--passphrase-file")) {
    const auto content = read_whole_file(*file, limits::passphrase_bytes);
    const auto line = without_byte_order_mark(content);
    std::string phrase{line.substr(0, line.find_first_of("\r\n"))};
    if (phrase.empty() || phrase.find('\0') != std::string::npos)
      throw std::invalid_argument{
          fmt::format("the first line of {} should be the passphrase, in UTF-8", *file)};
    return phrase;
  }
  if (isatty(STDIN_FILENO) == 0) return std::nullopt;
  std::array<char, limits::passphrase_bytes + 1> typed{};
  if (EVP_read_pw_string(typed.data(), limits::passphrase_bytes, printable(prompt).c_str(),
                         prompt_count == PromptCount::twice ? 1 : 0) != 0) {
    throw CommandRefused{"no passphrase was given, or not the same one twice"};
  }
  return typed.data();
}

Path folder_of_keys(const Settings& settings, bool are_of_machines) {
  return settings.keys() / (are_of_machines ? "machines" : "approvers");
}

/// The key, if anyone can open it. A file that is encrypted under an empty passphrase is so too.
std::optional<SecretKey> unprotected_key_in(const Path& file) {
  return SecretKey::from_pem(read_whole_file(file, limits::note_bytes), "");
}

void require_encrypted_key(const Path& file) {
  if (SecretKey::is_encrypted(read_whole_file(file, limits::note_bytes))) return;
  throw std::invalid_argument{
      fmt::format("{} is not an Ed25519 private key in PEM", file.string())};
}

}  // namespace

Parameter passphrase_parameter() {
  return {.name = "--passphrase-file",
          .help = "Read the key's passphrase from this file's first line"};
}

KeyFile::KeyFile(const Settings& settings, AgentId name, bool is_machine)
    : name_{std::move(name)},
      is_machine_{is_machine},
      path_{folder_of_keys(settings, is_machine) / (name_.str() + ".pem")} {
  if (const auto objection = mesh::check_name(name_.str()))
    throw std::invalid_argument{objection->message};
}

SecretKey KeyFile::create(const CliArguments& args) const {
  const bool is_protected = !is_machine_ || args.has("--passphrase-file");
  const auto key = SecretKey::generate();
  const auto pem = key.pem(is_protected ? new_passphrase(args) : "");
  create_private_folder(absolute(path_).parent_path().parent_path());
  create_private_folder(path_.parent_path());
  Descriptor::open(path_, O_WRONLY | O_CREAT | O_EXCL).write(pem);
  flush(path_);
  flush(path_.parent_path());
  return key;
}

SecretKey KeyFile::open(const CliArguments& args) const {
  if (const auto key = unprotected_key_in(path_)) {
    if (is_machine_) return *key;
    throw CommandRefused{fmt::format(
        "the key of {0} has no passphrase, so any program could sign with it; run `meshledger "
        "approver protect {0}`",
        name_)};
  }
  require_encrypted_key(path_);
  const auto passphrase =
      passphrase_in(args, fmt::format("Passphrase of {}: ", name_), PromptCount::once);
  if (!passphrase) {
    throw CommandRefused{fmt::format(
        "the key of {} has a passphrase; run this at a terminal, or give --passphrase-file",
        name_)};
  }
  if (const auto key = SecretKey::from_pem(read_whole_file(path_, limits::note_bytes), *passphrase))
    return *key;
  throw CommandRefused{fmt::format("that passphrase does not open {}", path_.string())};
}

void KeyFile::protect(const CliArguments& args) const {
  if (!exists(path_))
    throw CommandRefused{
        fmt::format("{} has no key of a person here, at {}", name_, path_.string())};
  const auto key = unprotected_key_in(path_);
  if (!key) {
    require_encrypted_key(path_);
    throw CommandRefused{
        fmt::format("the key of {0} has a passphrase already. If {0} did not set it, another "
                    "program did: remove {0}, delete {1}, and enrol a new key",
                    name_, path_.string())};
  }
  const auto pem = key->pem(new_passphrase(args));

  namespace fs = std::filesystem;
  fs::permissions(path_, fs::perms::owner_read | fs::perms::owner_write);
  const auto unprotected = Descriptor::open(path_, O_WRONLY);
  const Replacement replacement{path_};
  write_file(replacement.path(), pem);
  replacement.commit();
  // The replaced file lives on in its hard links, and in the blocks that it frees.
  unprotected.write(pem);
  if (ftruncate(unprotected.number(), std::ssize(pem)) != 0 || fsync(unprotected.number()) != 0)
    throw_errno("cannot overwrite the unprotected key of " + name_.str());
}

std::string KeyFile::new_passphrase(const CliArguments& args) const {
  const auto passphrase =
      passphrase_in(args, fmt::format("New passphrase of {}: ", name_), PromptCount::twice);
  if (!passphrase) {
    throw CommandRefused{
        "a person's key needs a passphrase; run this at a terminal, or give --passphrase-file. A "
        "bot is enrolled with `meshledger approver add --machine NAME`"};
  }
  if (is_blank(*passphrase))
    throw CommandRefused{
        "the passphrase is empty, so any program could sign with the key; choose one"};
  return *passphrase;
}

std::vector<AgentId> unprotected_people(const Settings& settings) {
  const auto folder = folder_of_keys(settings, false);
  std::vector<AgentId> people;
  if (!is_directory(folder)) return people;
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    const auto& file = entry.path();
    if (file.extension() == ".pem" && entry.is_regular_file() && unprotected_key_in(file))
      people.emplace_back(file.stem().string());
  }
  std::ranges::sort(people);
  return people;
}

}  // namespace meshledger::cli
