#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/decision.hpp"

/// A pattern is a path or a glob, from the top of a worktree.
///
/// `*` and `?` stay within one name. `**` crosses folders, and `**/` may stand for none. `[a-z]`
/// and `[!a-z]` are classes, and also stand for themselves, since `app/[id]/page.tsx` is a real
/// path. A pattern that matches a folder covers all that lies in it.
namespace meshledger::mesh::patterns {

std::optional<Refusal> objection_to(std::string_view pattern);

/// No character of `file` is special.
bool covers(std::string_view pattern, std::string_view file);

/// Whether any file, existing or not, could match both, or one matches a folder that the other
/// names.
bool overlap(std::string_view one, std::string_view other);

/// Whether `inner` is `outer`, or `outer` covers the path or folder that `inner` keeps to.
bool includes(std::string_view outer, std::string_view inner);

/// The patterns that `{a,b}` stands for, as in a shell. Nothing if there are more than `most`.
std::optional<std::vector<std::string>> expand_braces(const std::string& text, std::size_t most);

}  // namespace meshledger::mesh::patterns
