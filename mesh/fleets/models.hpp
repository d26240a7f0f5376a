#pragma once

#include <string>
#include <string_view>

namespace meshledger::mesh {

std::string without_provider(std::string_view model);

/// Two names are of one model if they differ only in case, or in one `provider/` before either.
bool is_same_model(std::string_view requested, std::string_view observed);

/// For Claude Code an alias such as `opus` also stands for its family, and a name for its dated
/// snapshots.
bool is_same_claude_model(std::string_view requested, std::string_view observed);

}  // namespace meshledger::mesh
