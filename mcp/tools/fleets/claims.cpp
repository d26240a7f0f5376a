#include "mcp/tools/page.hpp"
#include "mesh/claims/pattern.hpp"
#include "mesh/claims/rules.hpp"
#include "mesh/messages/rules.hpp"
#include "platform/git/repository.hpp"
#include "workers/repositories/paths.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;
using Patterns = std::set<std::string>;

/// Those that are no file yet, and whose names do not say that they will be one.
Patterns possible_folders(const Path& directory, const Patterns& patterns) {
  const auto top = git::top_of(directory).value_or(directory);
  Patterns folders;
  for (const auto& pattern : patterns) {
    std::error_code absent;
    if (mesh::patterns::looks_like_folder(pattern) &&
        !std::filesystem::exists(std::filesystem::symlink_status(top / pattern, absent)))
      folders.insert(pattern);
  }
  return folders;
}

/// Reads the paths, which takes the disk, and gives a rule that is then decided under the lock.
template <class Rule>
Command::Decide with_patterns(const Services& services, const Arguments& args, Rule rule) {
  const auto paths = args.find<std::vector<std::string>>("paths");
  const auto patterns = paths ? workers::patterns_for(services.directory, *paths) : Patterns{"**"};
  const auto folders = patterns ? possible_folders(services.directory, *patterns) : Patterns{};
  return [=](Call& call, const mesh::CommandContext& context) -> Decision {
    const auto checkout = call.checkout(context.history);
    if (!checkout) return checkout.refusal();
    const auto& repository = *checkout;
    if (!repository) {
      return refuse(Refusal::not_allowed, "claims need a git repository, and {} is not in one",
                    call.services.directory.string());
    }
    if (!patterns) return patterns.refusal();
    return mesh::decide(context, rule(call.arguments, context.now, *repository, *patterns, folders),
                        mesh::claims_in(context.present, *repository, Reading::with_text));
  };
}

/// Lists the events' patterns under `key`, as far as they fit.
template <class Kind>
JsonObject confirmation_of(const std::vector<const Kind*>& events, std::string_view key) {
  Page page{std::nullopt};
  for (const auto* event : events) page.add(Json(event->pattern), {});
  auto reply = object_of({{"ok", true}, {"count", events.size()}, {key, page.items()}});
  if (page.has_more())
    set_member(reply, "note", "The list is truncated. catch_up lists all that you hold.");
  return reply;
}

InputSchema paths() { return list_of(words(limits::pattern_bytes), 1, limits::paths_per_claim); }

Tool claim_paths() {
  const auto prepare = [](const Services& services, const Arguments& arguments) {
    // A worker's claims end with its attempt, which may have lost its supervisor.
    services.dispatcher.advance();
    return with_patterns(
        services, arguments,
        [](const Arguments& args, Time now, const Repository& repository, const Patterns& patterns,
           const Patterns& folders) {
          return mesh::ClaimPaths{
              .repository = repository,
              .agent = args.get<AgentId>("agent_id"),
              .patterns = patterns,
              .expires_at = now + args.find<Duration>("ttl_ms").value_or(limits::usual_claim),
              .reason = args.find<Text>("reason"),
              .possible_folders = folders};
        });
  };
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    const auto& claim = accepted.first<PathClaimed>();
    return object_of(
        {{"expires_at", claim.expires_at},
         {"warning", mesh::recipient_warning(accepted.after.history, {}, claim.agent)}},
        confirmation_of(accepted.all<PathClaimed>(), "paths"));
  };
  return {
      .name = "claim_paths",
      .toolsets = {Toolset::core, Toolset::worker, Toolset::team},
      .description =
          "Claim files before you edit them. If one overlaps another agent's claim, none is "
          "granted. Claim again to renew.",
      .input = object(
          {required("paths", paths(), "Files, folders or globs such as src/**/*.ts."),
           optional("ttl_ms", integer(1, limits::longest_claim.count()), "An hour by default."),
           optional("reason", text(limits::reason_bytes), "Shown to peers."),
           own_agent("agent_id", "The holder.")}),
      .handler = Command{.prepare = prepare, .answer = answer},
  };
}

Tool release_paths() {
  const auto prepare = [](const Services& services, const Arguments& arguments) {
    return with_patterns(services, arguments,
                         [](const Arguments& args, Time /*now*/, const Repository& repository,
                            const Patterns& patterns, const Patterns& /*folders*/) {
                           return mesh::ReleasePaths{.repository = repository,
                                                     .agent = args.get<AgentId>("agent_id"),
                                                     .patterns = patterns};
                         });
  };
  const auto answer = [](const Call& /*call*/, const mesh::Accepted& accepted) {
    auto reply = confirmation_of(accepted.all<ClaimEnded>(), "released");
    if (accepted.events.empty())
      set_member(
          reply, "note",
          "You hold no claim on or within these paths. A claim is released whole; catch_up lists "
          "yours.");
    return reply;
  };
  return {
      .name = "release_paths",
      .toolsets = {Toolset::core, Toolset::worker, Toolset::team},
      .description = "Give up your claims on or within these paths.",
      .input = object({optional("paths", paths(), "By default, all your claims."),
                       own_agent("agent_id", "The holder.")}),
      .handler = Command{.prepare = prepare, .answer = answer},
      .is_idempotent = true,
  };
}

}  // namespace

std::vector<Tool> claim_tools() { return {claim_paths(), release_paths()}; }

}  // namespace meshledger::mcp
