#include "inspect/attribution/edit_finder.hpp"

#include "mesh/sessions/rules.hpp"

namespace meshledger::inspect {
namespace {

/// Whether the file is so like the one that was edited that it must be that file, or a copy of it.
bool shows_kinship(const Alignment& alignment) {
  constexpr double least_coverage = 0.6;
  constexpr std::size_t least_weight = 30;
  return alignment.coverage >= least_coverage && alignment.weight >= least_weight;
}

}  // namespace

EditFinder::Candidates EditFinder::find(const FileQuestion& question) {
  Candidates found;
  for (const auto line : question.lines) found[line];
  std::set<std::string> sources;
  const auto add = [&](const Alignments& alignments, bool is_same_file) {
    for (const auto& [edit, alignment] : alignments) {
      const bool is_own_text = is_same_file && edit->means != EditMeans::copy;
      for (const auto& [line, is_sure, fit] : alignment.placements) {
        if (!found.contains(line)) continue;
        found[line].push_back({.edit = edit,
                               .is_sure = is_sure && is_own_text,
                               .fit = fit,
                               .coverage = alignment.coverage});
        if (const auto& source = edit->source) sources.insert(*source);
      }
    }
  };
  add(align(question.path, question), true);
  const auto is_settled = [](const auto& entry) {
    return std::ranges::any_of(entry.second, &Candidate::is_sure);
  };
  if (std::ranges::all_of(found, is_settled)) return found;

  // An agent has moved lines here from these files.
  auto read = std::exchange(sources, {});
  for (const auto& source : read) add(align(source, question), true);
  read.insert(question.path);
  // The file may have been renamed before it was committed, or in a rebase or a squash.
  for (const auto& path : similar_paths(question)) {
    if (read.contains(path)) continue;
    const auto alignments = align(path, question);
    if (std::ranges::any_of(alignments, shows_kinship, &Alignments::value_type::second))
      add(alignments, !question.has_file(path));
  }
  return found;
}

bool EditFinder::has_edit_by(const AgentId& agent, const std::string& path) {
  return std::ranges::count(record_of(path).edits, agent, &FileEdited::agent) > 0;
}

const EditFinder::FileRecord& EditFinder::record_of(const std::string& path) {
  const auto [entry, is_new] = records_.try_emplace(path);
  auto& record = entry->second;
  if (!is_new) return record;
  record.edits = history_.all(mesh::keys::edits_of(repository_, path));
  for (std::size_t index = 0; index < record.edits.size(); ++index) {
    for (const auto& hunk : record.edits[index].hunks) {
      for (const auto fingerprint : hunk.added) {
        auto& adders = record.adders[fingerprint];
        if (adders.empty() || adders.back() != index) adders.push_back(index);
      }
    }
  }
  return record;
}

EditFinder::Alignments EditFinder::align(const std::string& path, const FileQuestion& question) {
  const auto& record = record_of(path);
  std::set<Fingerprint> wanted;
  for (const auto line : question.lines) wanted.insert(question.file.lines().fingerprints.at(line));
  std::set<std::size_t> indexes;
  for (const auto fingerprint : wanted) {
    if (const auto adders = record.adders.find(fingerprint); adders != record.adders.end())
      indexes.insert(adders->second.begin(), adders->second.end());
  }
  Alignments alignments;
  for (const auto index : indexes) {
    const auto& edit = record.edits[index];
    if (edit.began_at <= question.written_by)
      alignments.emplace_back(&edit, Alignment::of(edit, question.file));
  }
  return alignments;
}

std::set<std::string> EditFinder::similar_paths(const FileQuestion& question) {
  // A line that more edits than this are found by is boilerplate.
  constexpr std::size_t edits_per_anchor = 8;
  std::set<std::string> paths;
  for (const auto fingerprint : question.file.lines().fingerprints) {
    const auto [entry, is_new] = paths_by_anchor_.try_emplace(fingerprint);
    if (is_new) {
      for (const auto& edit :
           history_.latest(mesh::keys::edits_with(repository_, fingerprint), edits_per_anchor))
        entry->second.insert(edit.path);
    }
    paths.insert(entry->second.begin(), entry->second.end());
  }
  return paths;
}

}  // namespace meshledger::inspect
