#include "approvals/sync/pushed_ballots.hpp"

#include <array>
#include <map>
#include <ranges>
#include <set>

#include "approvals/proofs/evidence_views.hpp"
#include "mesh/approvers/rules.hpp"
#include "mesh/councils/ballots.hpp"
#include "mesh/councils/pins.hpp"
#include "platform/crypto/ssh/public_key.hpp"
#include "platform/crypto/ssh/signature.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::approvals {
namespace {

constexpr auto statement_file = "ballot.txt";
constexpr auto signature_file = "ballot.txt.sig";
constexpr auto note_file = "note.txt";
constexpr auto salt_file = "note.salt";

/// What follows `name` on the statement's line that begins with it. Empty if there is none.
std::string stated(const std::string& statement, std::string_view name) {
  const auto line = statement.find(fmt::format("\n{} ", name));
  if (line == std::string::npos) return "";
  const auto start = line + name.size() + 2;
  return statement.substr(start, statement.find('\n', start) - start);
}

Outcome<std::optional<Text>> note_in(const git::RefStore::Files& files) {
  const auto digest = stated(files.at(statement_file), "note");
  if (digest == "none") return std::optional<Text>{};
  const auto salt = files.contains(salt_file) ? Salt::of_hex(files.at(salt_file)) : std::nullopt;
  if (salt && files.contains(note_file)) {
    const Text::Detached note{.salt = *salt, .content = files.at(note_file)};
    if (note.digest().hex() == digest && as_utf8(note.content) == note.content)
      return std::optional{Text{note.digest(), note}};
  }
  return refuse(Refusal::false_evidence, "its note is missing, or is not the one that was signed");
}

/// Gives `see` each ballot's ref and files, and holds only a few ballots at a time.
void read_each_ballot(const git::RefStore& store, const LedgerId& ledger, const auto& see) {
  static constexpr std::array paths{statement_file, signature_file, note_file, salt_file};
  constexpr std::size_t at_once = 200;
  static_assert(at_once * paths.size() * limits::payload_bytes <=
                git::RefStore::most_bytes_at_once);
  const auto tips = store.list(LedgerRefs::fetched(ledger).ballots());
  for (auto next = tips.begin(); next != tips.end();) {
    const auto end = std::ranges::next(next, at_once, tips.end());
    git::Git::Words names;
    for (const auto& tip : std::ranges::subrange{next, end}) {
      for (const auto* path : paths) names.push_back(tip.second + ':' + path);
    }
    auto contents = store.read(names, limits::payload_bytes);
    for (auto content = contents.begin(); next != end; ++next) {
      git::RefStore::Files files;
      for (const auto* path : paths) {
        if (auto& file = *content++) files.emplace(path, *std::move(file));
      }
      see(LedgerRefs::shared_name_of(next->first), files);
    }
  }
}

using Councils = std::map<MessageId, mesh::Council>;

/// Tries the ballots on a copy of their councils, to see which would end a vote.
std::vector<PushedBallot> in_casting_order(std::vector<PushedBallot> ballots, Councils councils,
                                           const LedgerId& ledger, Time now) {
  std::ranges::stable_sort(ballots, {}, [](const PushedBallot& each) {
    return std::pair{each.ballot.vote.sequence, each.ballot.vote.approve};
  });
  std::set<std::pair<MessageId, AgentId>> deciding_seats;
  const auto take_unless_deciding = [&](const PushedBallot& pushed) {
    const std::pair seat{pushed.ballot.council, pushed.ballot.vote.voter};
    auto council = councils.at(seat.first);
    if (deciding_seats.contains(seat) || !pushed.check(ledger, council, now)) return false;
    council.take(pushed.ballot);
    if (council.resolution_due(now)) {
      deciding_seats.insert(seat);
      return false;
    }
    councils.at(seat.first) = std::move(council);
    return true;
  };
  std::vector<PushedBallot> first;
  std::vector<PushedBallot> last;
  for (auto& pushed : ballots) {
    auto& group = take_unless_deciding(pushed) ? first : last;
    group.push_back(std::move(pushed));
  }
  std::ranges::stable_partition(last,
                                [](const PushedBallot& each) { return !each.ballot.vote.approve; });
  std::ranges::move(last, std::back_inserter(first));
  return first;
}

Event event_after(const Event& last, const Actor& actor, Time now, Body body) {
  return {.position = last.position.next(), .time = now, .actor = actor, .body = std::move(body)};
}

}  // namespace

Outcome<PushedBallot> PushedBallot::of(std::string ref, const git::RefStore::Files& files) {
  if (!files.contains(statement_file) || !files.contains(signature_file)) {
    return refuse(Refusal::false_evidence, "it lacks {} or {}, or one of them is too large",
                  statement_file, signature_file);
  }
  const auto& statement = files.at(statement_file);
  const auto signature = ssh::signature_in(files.at(signature_file));
  const auto key = signature ? ssh::claimed_signer_of(*signature) : std::nullopt;
  if (!signature || !key || !key->has_signed(statement, *signature))
    return refuse(Refusal::bad_signature, "it is forged: its signature is not valid for its text");
  const Seal seal{.key = *key, .signature = *signature};
  const auto sequence = from_decimal<std::uint32_t>(stated(statement, "sequence"));
  if (!sequence) return refuse(Refusal::false_evidence, "what was signed is not a ballot");
  const auto note = note_in(files);
  if (!note) return note.refusal();
  return PushedBallot{.ref = std::move(ref),
                      .statement = statement,
                      .seal = seal,
                      .ballot = {.council = MessageId{stated(statement, "council")},
                                 .vote = {.voter = AgentId{stated(statement, "voter")},
                                          .approve = stated(statement, "choice") == "approve",
                                          .sequence = *sequence},
                                 .note = *note,
                                 .seal = seal}};
}

Outcome<ApproverEnrolled> PushedBallot::check_terms(const LedgerId& ledger,
                                                    const CouncilOpened& terms) const {
  const auto& vote = ballot.vote;
  const auto pins = mesh::pins_of(terms);
  const auto pin = std::ranges::find(pins, seal.key, &ApproverEnrolled::key);
  if (!terms.change || pin == pins.end() || pin->name != vote.voter) {
    return refuse(Refusal::not_a_voter, "its key, {}, is not pinned for {} in council {}",
                  ssh::fingerprint_of(seal.key.view()), cut(vote.voter.str(), limits::id_bytes),
                  short_form(terms.council.str()));
  }
  if (const auto commit = stated(statement, "commit"); commit != terms.change->commit) {
    return refuse(Refusal::false_evidence, "{} signed it for another commit, {}", vote.voter,
                  short_commit(commit));
  }
  if (statement != mesh::ballot_statement(ledger, terms, ballot, seal.key))
    return refuse(Refusal::false_evidence, "{} signed it for another proposal", vote.voter);
  return *pin;
}

Outcome<ApproverEnrolled> PushedBallot::check(const LedgerId& ledger, const mesh::Council& council,
                                              Time now) const {
  auto pin = check_terms(ledger, council.terms);
  if (!pin) return pin;
  const auto& vote = ballot.vote;
  if (vote.sequence < council.next_vote(vote.voter, vote.approve).sequence) {
    return refuse(Refusal::not_allowed,
                  "{} has cast it already, so it is replayed, or is left from a sync that failed",
                  vote.voter);
  }
  if (auto refusal = mesh::check_ballot(ledger, council, ballot, mesh::actor_of(*pin), now))
    return *refusal;
  return pin;
}

void warn_of(std::span<const RefusedBallot> refused, const Warn& warn) {
  constexpr std::size_t most_named = 20;
  for (const auto& [ref, reason] : refused | std::views::take(most_named))
    warn(fmt::format("the ballot {} is refused: {}", ref, reason));
  if (refused.size() > most_named) {
    warn(fmt::format("refused {}; `meshledger sync --json` on the ledger's machine lists all",
                     counted(refused.size() - most_named, "more ballot")));
  }
}

PushedBallots PushedBallots::in(const git::RefStore& store, const LedgerId& ledger,
                                const FindCouncil& find_council, Time now) {
  PushedBallots ballots;
  Councils councils;
  std::set<std::string> statements;
  const auto refusal_of = [&](const Outcome<PushedBallot>& pushed) -> std::optional<std::string> {
    if (!pushed) return pushed.refusal().message;
    const auto& id = pushed->ballot.council;
    if (!councils.contains(id)) {
      auto council = find_council(id);
      if (!council) return "it is for no council that is known here";
      councils.emplace(id, *std::move(council));
    }
    if (const auto pin = pushed->check_terms(ledger, councils.at(id).terms); !pin)
      return pin.refusal().message;
    if (!statements.insert(pushed->statement).second)
      return "it is replayed: another ref has it too";
    return std::nullopt;
  };
  read_each_ballot(store, ledger, [&](const std::string& ref, const git::RefStore::Files& files) {
    auto pushed = PushedBallot::of(ref, files);
    if (auto reason = refusal_of(pushed)) {
      ballots.refused.push_back({.ref = ref, .reason = *std::move(reason)});
    } else {
      ballots.genuine.push_back(std::move(*pushed));
    }
  });
  ballots.genuine = in_casting_order(std::move(ballots.genuine), std::move(councils), ledger, now);
  return ballots;
}

std::pair<std::string, git::CommitId> write_ballot(const git::RefStore& store,
                                                   const LedgerId& ledger,
                                                   const std::string& statement,
                                                   const AnySignature& signature,
                                                   const std::optional<Text>& note) {
  git::RefStore::Files files{{statement_file, statement},
                             {signature_file, ssh::armour_of(signature)}};
  if (note && note->detached()) {
    files.emplace(note_file, note->detached()->content);
    files.emplace(salt_file, note->detached()->salt.hex());
  }
  const auto commit = store.write(files);
  return {LedgerRefs::shared(ledger).ballots() + '/' + commit, commit};
}

std::optional<Refusal> add_ballot(CouncilEvidence& evidence, const LedgerId& ledger,
                                  const PushedBallot& pushed, Time now) {
  auto& [events, council] = evidence;
  if (!council) return refuse(Refusal::unknown_council, "it is for a message, not a council");
  const auto pin = pushed.check(ledger, *council, now);
  if (!pin) return pin.refusal();
  const auto actor = mesh::actor_of(*pin);
  events.push_back(event_after(events.back(), actor, now, pushed.ballot));
  council->take(pushed.ballot);
  if (const auto resolved = council->resolution_due(now)) {
    events.push_back(event_after(events.back(), actor, now, *resolved));
    council->resolution = resolved->status;
  }
  return std::nullopt;
}

}  // namespace meshledger::approvals
