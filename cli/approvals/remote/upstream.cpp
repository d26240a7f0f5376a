#include "cli/approvals/remote/upstream.hpp"

#include "cli/approvals/evidence.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::cli {
namespace {

git::Remote remote_in(const CliArguments& args, const landing::PushedTarget& target) {
  const auto& environment = args.settings.environment;
  if (const auto name = args.find("REMOTE")) return {repository_in(args), environment, *name};
  return git::Remote::upstream_of(repository_in(args), environment, target.name().value_or("main"));
}

}  // namespace

landing::PushedTarget pushed_target_in(const CliArguments& args) {
  return landing::PushedTarget::of(repository_in(args), args.settings.environment);
}

Upstream::Upstream(const CliArguments& args, landing::PushedTarget target)
    : args_{args}, target_{std::move(target)}, remote_{remote_in(args, target_)} {}

std::string Upstream::name() const { return workers::without_credentials(remote_.name()); }

approvals::Exchange Upstream::open_exchange() const {
  return {repository_in(args_), args_.settings.environment, remote_};
}

void Upstream::fetch(const approvals::Exchange& exchange) {
  exchange.fetch(target_.name());
  target_ = pushed_target_in(args_);
}

void Upstream::reject_unpinned() const {
  if (!target_.branch) {
    throw std::invalid_argument{
        "this machine has no ledger, and this clone no main branch whose policy could name one; "
        "fetch that branch"};
  }
  throw std::invalid_argument{
      "this machine has no ledger, and the policy has no ledger_key to check another's evidence "
      "with; on the ledger's machine, add the output of `meshledger key` to the policy"};
}

}  // namespace meshledger::cli
