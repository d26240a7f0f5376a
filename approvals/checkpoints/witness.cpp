#include "approvals/checkpoints/witness.hpp"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>

#include "platform/formats/terminal.hpp"
#include "platform/git/checkout.hpp"
#include "schema/limits.hpp"

namespace meshledger::approvals {
namespace {

constexpr std::string_view mending = "`meshledger sync` on the ledger's machine puts them back";

std::string checkpoint_of_size(Position end) {
  return "checkpoint of " + counted(end.index, "event");
}

void warn_of_junk(const CheckpointChain& chain, const Warn& warn) {
  if (chain.junk.empty()) return;
  const auto others = chain.junk.size() - 1;
  warn(fmt::format(
      "ignoring {:.12}{} among the remote's checkpoints, which the ledger's key did not sign",
      chain.junk.front(), others == 0 ? "" : fmt::format(" and {} more", others)));
}

}  // namespace

Witness::Witness(const git::RefStore& store, VerifierKey pinned)
    : store_{store},
      key_{std::move(pinned)},
      memory_{store.git()({"rev-parse", "--path-format=absolute", "--git-common-dir"}),
              key_.ledger()} {}

std::optional<Refusal> Witness::observe(const std::optional<std::string>& tip,
                                        const Warn& warn) const {
  if (!tip) {
    if (latest()) warn(fmt::format("the remote has lost the ledger's checkpoints; {}", mending));
    return std::nullopt;
  }
  const auto lock = memory_.lock();
  const auto known =
      memory_.key().value_or(VerifierKey{}).key == key_.key ? memory_.commit() : std::nullopt;
  auto chain = CheckpointChain::read(store_, key_, *tip, known);
  // Whoever pushed the known commit chose its ancestors, and so could hide a proof among them.
  if (known && dispute_in(chain)) chain = CheckpointChain::read(store_, key_, *tip);
  warn_of_junk(chain, warn);
  return chain.newest ? take_in(*tip, chain, *chain.newest, warn) : std::nullopt;
}

std::optional<Refusal> Witness::take_in(const std::string& tip, const CheckpointChain& chain,
                                        const SignedHead& newest, const Warn& warn) const {
  const auto last = latest();
  const bool continues = !last || chain.history.contains(last->head());
  const auto restores = new_restores(tip, chain);
  if (!continues && !restores.empty() && chain.strays.empty()) {
    if (!is_accepted(restores.back())) return alarm_at(restores.back());
    memory_.history().replace(chain.history);
    remember(newest, warn);
  } else if (const auto disputed = dispute_in(chain)) {
    return alarm_at(*disputed, chain);
  } else if (continues) {
    memory_.history().add(chain.history);
    remember(newest, warn);
  } else {
    warn(fmt::format("the remote's checkpoints were rewound to the {}, from one of {}; {}",
                     checkpoint_of_size(newest.head.end), last->end.index, mending));
    return std::nullopt;
  }

  auto passed = memory_.restores();
  for (const auto& restore : restores) {
    warn("the ledger was restored from a backup: " + restore.describe());
    passed.insert(restore.id());
  }
  memory_.keep_restores(passed);
  memory_.keep_commit(tip);
  return std::nullopt;
}

void Witness::remember(const SignedHead& newest, const Warn& warn) const {
  const auto earlier = memory_.key();
  if (earlier && earlier->key != key_.key)
    warn("the ledger's key has changed; the policy now has " + key_.text());
  if (!earlier && memory_.has_others()) {
    warn(fmt::format(
        "the policy now pins another ledger, {}. Nothing ties its history to the one that this "
        "clone has witnessed, so ask the ledger's operator whether that was meant",
        key_.ledger()));
  }
  memory_.keep_checkpoint(newest.note, key_);
}

bool Witness::has_seen(const Checkpoint& checkpoint) const {
  return checkpoint.origin == key_.name && memory_.history().has(checkpoint.head());
}

std::optional<SignedHead> Witness::dispute_in(const CheckpointChain& chain) const {
  const auto is_new = [this](const SignedHead& each) { return !memory_.history().has(each.head); };
  const auto last = latest();
  if (last && chain.newest && is_new(*chain.newest) && !chain.history.contains(last->head()))
    return chain.newest;
  const auto stray = std::ranges::find_if(chain.strays, is_new);
  return stray == chain.strays.end() ? std::nullopt : std::optional{*stray};
}

std::vector<RestoreNotice> Witness::new_restores(const std::string& tip,
                                                 const CheckpointChain& chain) const {
  const auto lines = store_.read(tip, chain::restores_file, limits::note_bytes);
  auto restores = RestoreNotice::all_in(lines.value_or(""), key_.key);
  const auto passed = memory_.restores();
  std::erase_if(restores, [&](const RestoreNotice& restore) {
    return passed.contains(restore.id()) || !chain.history.contains(restore.resumed);
  });
  return restores;
}

bool Witness::is_accepted(const RestoreNotice& restore) const {
  const auto ids = store_.git().ask({"config", "--get-all", std::string{restore_setting}});
  return std::ranges::any_of(git::lines_in(ids.value_or("")), [&](const std::string& id) {
    return boost::trim_copy(id) == restore.id();
  });
}

Refusal Witness::alarm_at(const SignedHead& disputed, const CheckpointChain& chain) const {
  const auto last = latest();
  const bool is_stray = !last || chain.history.contains(last->head());
  const auto& other = is_stray ? *chain.history.rbegin() : last->head();
  const auto saved = memory_.keep_disputed(disputed.note);
  return refuse(
      Refusal::history_rewritten,
      "ALARM: the ledger's history was rewritten or forked, unless someone took proofs off the "
      "remote. Its key has signed a {}, and nothing shows that to be of the same log as the {} {}. "
      "Tell the ledger's operator, who should run `meshledger verify` and then `meshledger sync`. "
      "The evidence is in {}",
      checkpoint_of_size(disputed.head.end), checkpoint_of_size(other.end),
      is_stray ? "on the remote" : "that this clone remembers", saved.parent_path().string());
}

Refusal Witness::alarm_at(const RestoreNotice& restore) {
  return refuse(
      Refusal::history_rewritten,
      "ALARM: the ledger has dropped events that this clone witnessed. It says that it was "
      "restored from a backup: {}. Whoever can read the ledger's key could say so too. Ask the "
      "ledger's operator, and only if they give you the same id, accept the loss with: "
      "git config {} {}",
      restore.describe(), restore_setting, restore.id());
}

}  // namespace meshledger::approvals
