#include "inspect/attribution/descendants.hpp"

#include "platform/git/checkout.hpp"
#include "schema/limits.hpp"

namespace meshledger::inspect {

Descendants::Descendants(const git::Git& git, const git::CommitId& commit)
    : nearest_{git::lines_in(git({"rev-list", "--ancestry-path", "--topo-order", "--reverse",
                                  "HEAD", "--branches", "^" + commit, "--"}))} {
  nearest_.insert(nearest_.begin(), commit);
  all_.insert(nearest_.begin(), nearest_.end());
  nearest_.resize(std::min<std::size_t>(nearest_.size(), limits::commits_per_change));
}

}  // namespace meshledger::inspect
