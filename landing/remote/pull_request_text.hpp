#pragma once

#include "landing/judging/commit_writer.hpp"
#include "landing/remote/github.hpp"
#include "mesh/landing/landing.hpp"

namespace meshledger::landing {

/// The subject of the landing's commit, and its request, tests, reviews and approvals. Whatever a
/// person or an agent wrote is set as code, so it can neither mention anyone, close an issue, nor
/// pass for evidence. The landing must be `moving`, and have been read with its text.
PullRequestText pull_request_text_of(const mesh::History& history, const mesh::Landing& landing,
                                     const CommitWriter& writer);

}  // namespace meshledger::landing
