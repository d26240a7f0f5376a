#include "inspect/attribution/history_views.hpp"

#include <span>

#include "inspect/attribution/agent_context.hpp"
#include "platform/formats/time_text.hpp"
#include "platform/git/checkout.hpp"
#include "schema/limits.hpp"

namespace meshledger::inspect {
namespace {

using LineSpan = std::span<const AuthoredLine>;

/// Gives `see` each run of neighbours that are equal in `member`.
void for_each_run(LineSpan lines, const auto& member, const auto& see) {
  while (!lines.empty()) {
    const auto end = std::ranges::find_if(lines, [&](const AuthoredLine& line) {
      return std::invoke(member, line) != std::invoke(member, lines.front());
    });
    see(LineSpan{lines.begin(), end});
    lines = {end, lines.end()};
  }
}

/// Gives `see` the lines of each commit that adds any.
void for_each_commit(Attributor& attributor, std::span<const git::CommitId> commits,
                     const Progress& progress, const std::function<void(LineSpan)>& see) {
  for (std::size_t done = 0; done < commits.size(); done += limits::commits_per_attribution) {
    progress(done, commits.size());
    const auto some =
        commits.subspan(done, std::min(limits::commits_per_attribution, commits.size() - done));
    for_each_run(attributor.lines_added_by({some.begin(), some.end()}), &AuthoredLine::commit, see);
  }
}

/// The format wants the provider's name before the model's. Claude Code and Codex give none, and
/// may use any provider, so it is added only where the model's own name settles it.
std::optional<std::string> trace_model_of(const AgentContext& agent) {
  if (!agent.model || agent.model->size() > limits::id_bytes) return std::nullopt;
  if (agent.model->starts_with("claude-")) return "anthropic/" + *agent.model;
  return agent.model->starts_with("gpt-") ? "openai/" + *agent.model : agent.model;
}

/// A conversation for each of the agents and models that wrote the lines, which are of one file.
JsonArray conversations_in(const mesh::History& history, LineSpan lines) {
  using Writer = std::pair<AgentId, std::optional<std::string>>;
  std::map<Writer, std::vector<git::LineRange>> ranges;
  for_each_run(
      lines,
      [](const AuthoredLine& line) { return std::pair{line.author.edit, line.author.agent}; },
      [&](LineSpan run) {
        if (!run.front().author.is_agent()) return;
        const auto agent = AgentContext::of(history, run.front().author);
        auto& own = ranges[{agent.agent, trace_model_of(agent)}];
        for (const auto& line : run) {
          if (own.empty() || own.back().last + 1 != line.number)
            own.push_back({.first = line.number});
          own.back().last = line.number;
        }
      });
  JsonArray conversations;
  for (const auto& [writer, own] : ranges) {
    JsonArray items;
    for (const auto& [first, last] : own)
      items.emplace_back(object_of({{"start_line", first}, {"end_line", last}}));
    conversations.emplace_back(object_of(
        {{"url", fmt::format("meshledger://{}/agents/{}", history.ledger(), writer.first)},
         {"contributor", object_of({{"type", "ai"}, {"model_id", writer.second}})},
         {"ranges", std::move(items)}}));
  }
  return conversations;
}

/// A UUID of version 8, so that exporting a commit again gives the same record.
std::string trace_id_for(const LedgerId& ledger, const git::CommitId& commit) {
  const auto digits = sha256({ledger.str(), commit}).hex();
  return fmt::format("{}-{}-8{}-8{}-{}", digits.substr(0, 8), digits.substr(8, 4),
                     digits.substr(12, 3), digits.substr(15, 3), digits.substr(18, 12));
}

}  // namespace

approvals::AgentShares agent_shares_of(Attributor& attributor, const git::CommitIds& commits,
                                       const Progress& progress) {
  if (attributor.recording_since() == Time::max()) return {};
  attributor.commits().load(commits);
  approvals::AgentShares shares;
  git::CommitIds recorded;
  for (const auto& commit : commits) {
    if (attributor.commits()[commit].time < attributor.recording_since()) continue;
    recorded.push_back(commit);
    shares[commit] = {};
  }
  for_each_commit(attributor, recorded, progress, [&shares](LineSpan lines) {
    auto& share = shares[lines.front().commit->id];
    share.added_lines = lines.size();
    for (const auto& line : lines) share.agent_lines += line.author.is_agent() ? 1U : 0U;
  });
  return shares;
}

void write_agent_trace(Attributor& attributor, std::string_view release,
                       const std::function<void(std::string_view)>& sink,
                       const Progress& progress) {
  const auto& git = attributor.git();
  if (attributor.recording_since() == Time::max() || !git.id_of("HEAD")) return;
  const auto commits = git::lines_in(
      git({"rev-list", "--no-merges", "--reverse", "--topo-order",
           fmt::format("--since-as-filter=@{} +0000", to_seconds(attributor.recording_since())),
           "HEAD", "--"}));
  const auto& history = attributor.history();
  for_each_commit(attributor, commits, progress, [&](LineSpan lines) {
    JsonArray files;
    for_each_run(lines, &AuthoredLine::path, [&](LineSpan of_file) {
      if (auto conversations = conversations_in(history, of_file); !conversations.empty())
        files.emplace_back(object_of(
            {{"path", of_file.front().path}, {"conversations", std::move(conversations)}}));
    });
    if (files.empty()) return;
    const auto& commit = *lines.front().commit;
    // The specification's examples say 0.1.0, which its own schema refuses.
    sink(to_text(object_of({{"version", "0.1"},
                            {"id", trace_id_for(history.ledger(), commit.id)},
                            {"timestamp", format_rfc3339(commit.time)},
                            {"vcs", object_of({{"type", "git"}, {"revision", commit.id}})},
                            {"tool", object_of({{"name", "meshledger"}, {"version", release}})},
                            {"files", std::move(files)}})) +
         '\n');
  });
}

}  // namespace meshledger::inspect
