#pragma once

#include <string>

#include "mesh/core/history.hpp"
#include "schema/events/landing.hpp"

/// The commands that a person is told to type after a landing, without the program's name.
namespace meshledger::landing {

/// What was asked to land, by a word that no shell takes for more than a word.
std::string source_word(const LandingQueued& terms);

/// As in "land retry --pr". It repeats where the landing was bound for, so that work which was
/// meant for a pull request is not landed on the local target instead.
std::string land_command(const LandingQueued& terms);
/// The same, to land something else in that way.
std::string land_command(const LandingQueued& terms, const std::string& what);
/// Goes by the worker's last landing, if it has had one.
std::string land_command(const mesh::History& history, const AgentId& worker);

}  // namespace meshledger::landing
