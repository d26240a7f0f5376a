#pragma once

#include <string>
#include <string_view>

#include "runtime/runtime.hpp"

/// The runtime that needs nothing installed: a real process that is no model, and says so.
namespace meshledger::runtime {

/// `program` is meshledger, whose `local-demo` subcommand is the worker.
Runtime local_demo(const Path& program);

/// The worker's one line of output.
std::string local_demo_answer(std::string_view prompt);

}  // namespace meshledger::runtime
