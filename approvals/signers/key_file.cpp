#include "approvals/signers/key_file.hpp"

#include <algorithm>

#include <fcntl.h>
#include <unistd.h>

#include "mesh/approvers/rules.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"
#include "schema/names.hpp"

namespace meshledger::approvals {
namespace {

Path folder_of_keys(const Path& keys, bool are_of_machines) {
  return keys / (are_of_machines ? "machines" : "approvers");
}

/// The key, if the file is not encrypted, or is encrypted with an empty passphrase.
std::optional<SecretKey> unprotected_key_in(const Path& file) {
  return SecretKey::from_pem(read_whole_file(file, limits::note_bytes), "");
}

void require_encrypted_key(const Path& file) {
  if (SecretKey::is_encrypted(read_whole_file(file, limits::note_bytes))) return;
  throw std::invalid_argument{fmt::format(
      "{} is not an Ed25519 private key in PEM format; restore the file from a backup, or delete "
      "it and enrol a new key",
      file.string())};
}

std::optional<Refusal> check_new_passphrase(std::string_view passphrase) {
  if (!is_blank(passphrase)) return std::nullopt;
  return refuse(Refusal::invalid_argument,
                "the passphrase is empty, so any program could sign with the key; choose another");
}

}  // namespace

KeyFile::KeyFile(const Path& keys, AgentId name, bool is_machine)
    : name_{std::move(name)},
      is_machine_{is_machine},
      path_{folder_of_keys(keys, is_machine) / (name_.str() + ".pem")} {
  if (const auto refusal = check_name(name_.str())) throw std::invalid_argument{refusal->message};
}

Outcome<SecretKey> KeyFile::create(const std::optional<std::string>& new_passphrase) const {
  const auto passphrase = new_passphrase.value_or("");
  if (new_passphrase || !is_machine_) {
    if (auto refusal = check_new_passphrase(passphrase)) return *refusal;
  }
  const auto key = SecretKey::generate();
  const auto pem = key.pem(passphrase);
  create_private_folder(absolute(path_).parent_path().parent_path());
  create_private_folder(path_.parent_path());
  Descriptor::open(path_, O_WRONLY | O_CREAT | O_EXCL).write(pem);
  flush(path_);
  flush(path_.parent_path());
  return key;
}

Outcome<SecretKey> KeyFile::open(const PassphraseSource& passphrase) const {
  if (const auto key = unprotected_key_in(path_)) {
    if (is_machine_) return *key;
    return refuse(Refusal::not_allowed,
                  "the key of {0} has no passphrase, so any program could sign with it; run "
                  "`meshledger approver protect {0}`",
                  name_);
  }
  require_encrypted_key(path_);
  const auto pem = read_whole_file(path_, limits::note_bytes);
  if (const auto key = SecretKey::from_pem(pem, passphrase())) return *key;
  return refuse(Refusal::not_allowed, "that passphrase does not open {}; try again",
                path_.string());
}

std::optional<Refusal> KeyFile::protect(const PassphraseSource& new_passphrase) const {
  if (!exists(path_)) {
    return refuse(Refusal::not_found,
                  "{} has no key file at {}; `meshledger approver list` shows who is enrolled",
                  name_, path_.string());
  }
  const auto key = unprotected_key_in(path_);
  if (!key) {
    require_encrypted_key(path_);
    return refuse(Refusal::not_allowed,
                  "the key of {0} has a passphrase already. If {0} did not set it, another "
                  "program did: run `meshledger approver remove {0}`, delete {1}, and enrol again",
                  name_, path_.string());
  }
  const auto passphrase = new_passphrase();
  if (auto refusal = check_new_passphrase(passphrase)) return refusal;
  const auto pem = key->pem(passphrase);

  namespace fs = std::filesystem;
  fs::permissions(path_, fs::perms::owner_read | fs::perms::owner_write);
  const auto unprotected = Descriptor::open(path_, O_WRONLY);
  const Replacement replacement{path_};
  write_file(replacement.path(), pem);
  replacement.commit();
  // The old file is overwritten too, or its hard links and freed blocks would keep the plain key.
  unprotected.write(pem);
  if (ftruncate(unprotected.number(), std::ssize(pem)) != 0 || fsync(unprotected.number()) != 0)
    throw_errno("cannot overwrite the unprotected key of " + name_.str());
  return std::nullopt;
}

std::vector<ApproverEnrolled> approvers_with_keys(const mesh::History& history, const Path& keys) {
  std::vector<ApproverEnrolled> approvers;
  for (const auto& approver : mesh::approvers_in(history)) {
    if (approver.key.is_raw() && exists(KeyFile{keys, approver}.path()))
      approvers.push_back(approver);
  }
  return approvers;
}

std::vector<AgentId> unprotected_people(const Path& keys) {
  const auto folder = folder_of_keys(keys, false);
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

}  // namespace meshledger::approvals
