#include "mcp/changes/change_json.hpp"

#include <ranges>
#include <set>

#include "inspect/views/test_views.hpp"
#include "mcp/changes/content.hpp"
#include "platform/formats/gist.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

/// The start of one file's patch, from its first hunk on.
struct FilePatch {
  std::string text;
  std::size_t lines = 0;
  bool is_in_hunk = false;
  bool is_cut = false;
};

/// One for each of the listed files.
std::vector<FilePatch> patches_of(const ChangeContent& content) {
  std::vector<FilePatch> patches(std::min(content.files().size(), limits::listed_files));
  std::size_t lines = 0;
  std::size_t bytes = 0;
  content.read_patch([&](std::size_t file, std::string_view line) {
    if (file >= patches.size()) return false;
    auto& patch = patches[file];
    patch.is_in_hunk = line.starts_with("@@") || (patch.is_in_hunk && !line.starts_with("diff "));
    if (!patch.is_in_hunk) return true;
    if (lines == limits::viewed_patch_lines || bytes >= limits::viewed_patch_bytes) {
      for (; file < patches.size(); ++file)
        patches[file].is_cut = content.files()[file].added + content.files()[file].removed > 0;
      return false;
    }
    if (patch.lines == limits::viewed_file_lines) {
      patch.is_cut = true;
      return true;
    }
    const auto shown = cut(line, limits::viewed_line_characters);
    patch.is_cut = patch.is_cut || shown != line;
    (patch.text += as_utf8(shown)) += '\n';
    ++patch.lines;
    ++lines;
    bytes += shown.size();
    return true;
  });
  return patches;
}

JsonArray json_of_files(const ChangeContent& content) {
  std::set<std::string> flagged;
  for (const auto& file : content.flagged()) flagged.insert(file.path);
  JsonArray files;
  for (const auto& patch : patches_of(content)) {
    const auto& file = content.files()[files.size()];
    const auto& old_path = file.old_path;
    files.emplace_back(object_of(
        {{"path", as_utf8(file.path)},
         {"old_path", old_path ? std::optional{as_utf8(*old_path)} : std::nullopt},
         {"status", file.status()},
         {"old_mode", file.old_mode},
         {"mode", file.mode},
         {"added", file.added},
         {"removed", file.removed},
         {"is_binary", file.is_binary},
         {"is_flagged", flagged.contains(file.path) || (old_path && flagged.contains(*old_path))},
         {"is_cut", patch.is_cut},
         {"patch", patch.text}}));
  }
  return files;
}

JsonObject json_of_readable(const ChangeContent& content) {
  const auto commits = content.commits();
  JsonArray listed;
  for (const auto& commit : commits | std::views::take(limits::listed_in_view)) {
    listed.emplace_back(
        object_of({{"id", commit.id},
                   {"subject", as_utf8(cut(commit.subject, limits::viewed_line_characters))},
                   {"author", as_utf8(cut(commit.author, limits::preview_characters))},
                   {"time", commit.time}}));
  }
  JsonArray left_out;
  for (const auto& path : content.left_out() | std::views::take(limits::listed_in_view))
    left_out.push_back(to_json(as_utf8(path)));
  return object_of({{"base", content.base()},
                    {"commit", content.commit()},
                    {"commit_count", commits.size()},
                    {"commits", std::move(listed)},
                    {"has_uncommitted_work", content.has_uncommitted_work()},
                    {"left_out_count", content.left_out().size()},
                    {"left_out", std::move(left_out)},
                    {"file_count", content.files().size()},
                    {"files", json_of_files(content)}});
}

/// Of the setup too, if it failed.
JsonArray json_of_outputs(const TestsRan& run) {
  JsonArray outputs;
  const auto add = [&outputs](const TestResult& result) {
    outputs.emplace_back(object_of({{"name", result.name},
                                    {"has_passed", result.has_passed()},
                                    {"text", without_colours(result.output_end.content())}}));
  };
  if (run.setup && !run.setup->has_passed()) add(*run.setup);
  std::ranges::for_each(run.results, add);
  return outputs;
}

JsonObject json_of_stance(const Stance& stance) {
  auto json = object_of({{"voter", stance.voter},
                         {"name", stance.name},
                         {"verdict", stance.verdict()},
                         {"is_required", stance.is_required},
                         {"is_person", stance.approver && !stance.approver->is_machine},
                         {"is_machine", stance.approver && stance.approver->is_machine}});
  const auto& ballot = stance.ballot;
  if (!ballot) return json;
  return object_of({{"time", ballot->time},
                    {"is_signed", ballot->seal.has_value()},
                    {"note", ballot->note ? std::optional{ballot->note->content()} : std::nullopt}},
                   std::move(json));
}

JsonObject json_of_approval(const ChangeVote& approval) {
  JsonArray voters;
  for (const auto& stance : approval.stances) voters.emplace_back(json_of_stance(stance));
  return object_of({{"council_id", approval.terms.council},
                    {"status", approval.status},
                    {"is_moot", approval.is_moot},
                    {"quorum", approval.terms.quorum},
                    {"voters", std::move(voters)}});
}

JsonObject json_of_place(const mesh::Landing& landing, const std::optional<QueuePlace>& queue) {
  const auto& state = landing.state;
  return object_of({{"landing_id", landing.id()},
                    {"target", landing.terms.target},
                    {"status", state.stage},
                    {"since", state.time},
                    {"place", queue ? std::optional{queue->place} : std::nullopt},
                    {"queue_length", queue ? std::optional{queue->length} : std::nullopt},
                    {"commit", state.stage == LandingStage::landed ? state.result : std::nullopt},
                    {"pull_request", state.pull_request},
                    {"note", state.note ? std::optional{state.note->content()} : std::nullopt}});
}

}  // namespace

JsonObject json_of_content(const ChangeRecord& record, const Environment& environment) {
  try {
    return json_of_readable(ChangeContent{record, environment});
  } catch (const std::runtime_error& fault) {
    return object_of({{"absence", as_utf8(fault.what())}});
  }
}

JsonObject json_of(const ChangeRecord& record) {
  JsonArray approvals;
  for (const auto& approval : record.approvals) approvals.emplace_back(json_of_approval(approval));
  const auto& tests = record.assessment.tests;
  auto json = object_of({{"title", record.title},
                         {"request", record.request},
                         {"fleet_id", record.fleet},
                         {"agent_ids", record.authors},
                         {"is_in_progress", record.is_in_progress},
                         {"test_output", tests ? json_of_outputs(*tests) : JsonArray{}},
                         {"approvals", std::move(approvals)}});
  if (record.landing) set_member(json, "landing", json_of_place(*record.landing, record.queue));
  return inspect::with_assessment(record.assessment, std::move(json));
}

}  // namespace meshledger::mcp
