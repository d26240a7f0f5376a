#pragma once

#include <string>
#include <vector>

#include "platform/os/environment.hpp"

/// What a project's command is given of the user's environment.
namespace meshledger::workers {

/// The harmless variables, and those that are `named`. With the network it also gets the addresses
/// of proxies and mirrors, unless they hold a login.
Environment variables_for(const Environment& user, const std::vector<std::string>& named,
                          bool has_network);

/// The files of certificates that those variables name.
std::vector<Path> certificate_files_of(const Environment& user);

/// Fills a new home folder, so that package managers use the user's registries and keep their
/// downloads in `cache`. Returns the variables that go with it.
Environment furnish_home(const Path& home, const Path& cache, const Environment& user);

}  // namespace meshledger::workers
