#include "cli/approvals/keys/ballot_key.hpp"

#include "approvals/signers/key_file.hpp"
#include "cli/approvals/keys/passphrase.hpp"
#include "cli/approvals/keys/ssh_signing.hpp"
#include "mesh/councils/pins.hpp"
#include "mesh/councils/seats.hpp"
#include "platform/crypto/ssh/public_key.hpp"

namespace meshledger::cli {
namespace {

using approvals::SshKey;

std::optional<SshKey> ssh_key_for_seat(const CliArguments& args, const mesh::History& history,
                                       const CouncilOpened& terms, const ApproverEnrolled& voter) {
  if (args.has("--ssh-key")) return ssh_key_in(args);
  auto seat = mesh::keys_of_seat(history, terms, voter.name);
  std::erase_if(seat, [](const ApproverEnrolled& each) { return !ssh::is_key(each.key.view()); });
  std::ranges::stable_partition(seat, [&](const ApproverEnrolled& each) {
    return std::ranges::count(mesh::pins_of(terms), each) > 0;
  });
  if (!seat.empty()) {
    const auto users = ssh_keys_in(args);
    for (const auto& each : seat) {
      auto key = SshKey::among(users, each.key, args.settings.environment);
      if (key.can_sign()) return key;
    }
  }
  if (!ssh::is_key(voter.key.view())) return std::nullopt;
  return SshKey{voter.key, args.settings.environment};
}

}  // namespace

BallotKey::BallotKey(const CliArguments& args, const mesh::History& history,
                     const CouncilOpened& terms, ApproverEnrolled voter)
    : args_{args},
      voter_{std::move(voter)},
      ssh_key_{ssh_key_for_seat(args, history, terms, voter_)} {
  if (ssh_key_) {
    voter_.key = ssh_key_->signer();
    require_usable(args, *ssh_key_, voter_.is_machine);
  } else if (!voter_.key.is_raw()) {
    throw CommandRefused{fmt::format(
        "{} votes with a passkey, on the web page; run `meshledger serve`, or name an SSH key with "
        "--ssh-key",
        voter_.name)};
  }
}

std::string BallotKey::label() const {
  if (ssh_key_) return ssh_key_->label();
  return approvals::KeyFile{args_.settings.keys(), voter_}.path().string();
}

AnySignature BallotKey::sign(std::string_view statement) const {
  if (ssh_key_) return sign_ballot(args_, *ssh_key_, statement, voter_.is_machine);
  const approvals::KeyFile file{args_.settings.keys(), voter_};
  return value_or_throw(file.open([this] { return read_passphrase(args_, voter_.name); }))
      .sign(statement);
}

}  // namespace meshledger::cli
