#pragma once

#include <string>

#include "inspect/attribution/attributor.hpp"
#include "platform/formats/json/json.hpp"

/// What `why` and `blame` answer. docs/guides/why.md describes the fields. The texts are people's
/// and agents' own, and not yet safe to print. All of these throw std::invalid_argument for a file,
/// a line or a commit that is not there.
namespace meshledger::inspect {

/// Where a question is asked.
struct Viewpoint {
  /// Paths start here.
  Path directory;
  /// Files are read as this commit has them, and not from the checkout.
  std::optional<git::CommitId> commit{};
};

/// `subject` is FILE:LINE, FILE:LINE-LINE, COMMIT or FILE. The answer is about the author of most
/// of those lines, and has the rest under `others`.
JsonObject explain(Attributor& attributor, const Viewpoint& viewpoint, const std::string& subject);

/// The file that such a subject names, if it names one.
std::optional<std::string> file_named_in(const Viewpoint& viewpoint, const std::string& subject);

/// `{path, lines}`, with each line's text, commit and author.
JsonObject blame(Attributor& attributor, const Viewpoint& viewpoint, const std::string& file);

}  // namespace meshledger::inspect
