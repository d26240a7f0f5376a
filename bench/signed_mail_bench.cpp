// What the verifier pays for agents' signatures, where every send has a commit and a signature of
// its own. The argument is how many sends a process makes: 1 is the command line, and the worst.

#include <benchmark/benchmark.h>

#include "bench/filled_ledger.hpp"
#include "inspect/verify/verify.hpp"
#include "mesh/fleets/joining.hpp"
#include "mesh/messages/mail_signer.hpp"

namespace meshledger {
namespace {

constexpr std::int64_t signed_sends = 20'000;

void send_signed(FilledLedger& ledger, std::int64_t sends_per_process) {
  const auto secret = SecretKey::generate();
  const mesh::Join join{.new_fleet = FleetCreated{.fleet = FleetId{"team"}, .name = "team"},
                        .member = {.agent = AgentId::fresh(),
                                   .fleet = FleetId{"team"},
                                   .name = "author",
                                   .key = secret.public_key(),
                                   .signs_mail = true}};
  const auto& author = join.member;
  const mesh::Caller caller{
      .actor = Actor::joined(author.agent), .key = author.key, .fleet = author.fleet};
  const mesh::MailKey key{.agent = author.agent, .secret = secret, .key = author.key};
  const auto execute = [&](const mesh::Caller& by, const auto& command, mesh::MailSigner& signer) {
    ledger.now += std::chrono::milliseconds{1};
    ledger.log.transact([&](eventlog::Batch& batch) {
      if (!mesh::execute(batch, by, mesh::rule_for(command))) throw std::logic_error{"refused"};
      signer.sign(batch, key);
    });
  };

  mesh::MailSigner signer;
  execute({.actor = Actor::the_operator()}, join, signer);
  for (std::int64_t sent = 0; sent < signed_sends; ++sent) {
    if (sent % sends_per_process == 0) signer = {};
    const mesh::Send send{.message = MessageId::fresh(),
                          .fleet = author.fleet,
                          .sender = author.agent,
                          .recipient = Actor::the_operator().id,
                          .payload = Text::salted(std::string(payload_bytes, 'x'))};
    execute(caller, send, signer);
  }
  ledger.store.advance_fully(ignore_progress);
}

/// The time is for one event, and half of the events are signatures.
void verify_signed(benchmark::State& state) {
  FilledLedger ledger{0};
  send_signed(ledger, state.range(0));
  while (state.KeepRunningBatch(static_cast<std::int64_t>(ledger.log.read().end().index))) {
    if (!inspect::verify(ledger.log, {.most_kept = 0}, ignore_progress).is_clean())
      state.SkipWithError("it is not clean");
  }
}

BENCHMARK(verify_signed)
    ->Arg(1)
    ->Arg(100)
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace meshledger
