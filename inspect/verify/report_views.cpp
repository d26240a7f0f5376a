#include "inspect/verify/report_views.hpp"

#include "inspect/views/json_views.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/time_text.hpp"

namespace meshledger::inspect {
namespace {

using Visit = std::function<void(const Finding&, bool is_error)>;

void for_each_listed(const Report& report, std::size_t most, const Visit& visit) {
  for (const auto* findings : {&report.caught, &report.anomalies}) {
    for (const auto& finding : findings->kept()) {
      if (most-- == 0) return;
      visit(finding, findings == &report.caught);
    }
  }
}

const Referent* referent_in(const Report& report, const Finding& finding) {
  const auto found = report.referents.find(finding.subject());
  return found == report.referents.end() ? nullptr : &found->second;
}

JsonObject json_of(const Report& report, const Finding& finding, bool is_error, ReportForm form) {
  auto json = object_of(
      {{"severity", is_error ? "error" : "warning"},
       {"check", finding.check().id()},
       {"subject", finding.subject()},
       {"detail", finding.detail()},
       {"class", is_error ? "caught" : "anomaly"},
       {"explanation", form.explains ? std::optional{finding.check().meaning()} : std::nullopt}});
  if (const auto* about = form.explains ? referent_in(report, finding) : nullptr) {
    set_member(json, "about",
               object_of({{"kind", about->noun()}, {"id", about->id}, {"fleet_id", about->fleet}}));
  }
  return json;
}

Json band_of(bool is_error) {
  return is_error ? "local_consistency_error" : "local_consistency_warning";
}

JsonObject scope_of(const Report& report) {
  if (!report.log) {
    return object_of({{"covers", "consistency of the records with each other"},
                      {"excludes", "authenticity of any record, and completeness"}});
  }
  return object_of(
      {{"covers", "consistency of the hashes, index, rules, signed ballots and rows"},
       {"excludes", report.complete_until()
                        ? "authenticity of unsigned events, and completeness after the checkpoint"
                        : "authenticity of unsigned events, and completeness"}});
}

JsonObject with_log(const Report& report, JsonObject json) {
  const auto index_of = [](std::optional<Position> end) {
    return end ? std::optional{end->index} : std::nullopt;
  };
  set_member(json, "completeness", report.complete_until() ? "proven_to_checkpoint" : "unproven");
  if (!report.log) return json;
  const auto& log = *report.log;
  return object_of({{"checkpoint_events", index_of(report.complete_until())},
                    {"complete_as_of", report.complete_as_of()},
                    {"checkpoints_found_in", log.checkpoint_places},
                    {"log", object_of({{"ledger_id", log.ledger},
                                       {"events", log.end.index},
                                       {"root", log.root ? to_json(log.root->hex()) : Json()},
                                       {"imported", log.imported},
                                       {"redactions", log.redactions}})},
                    {"projections_compared_at", index_of(log.compared_at)}},
                   std::move(json));
}

JsonObject body_of(const Report& report, Json findings, std::size_t listed) {
  JsonArray blind_spots;
  for (const auto& [id, detail] : report.undetectable())
    blind_spots.emplace_back(object_of({{"id", id}, {"detail", detail}}));
  const auto& counts = report.counts;
  auto json =
      with_log(report, object_of({{"ok", report.is_clean()},
                                  {"scope", scope_of(report)},
                                  {"errors", report.caught.count()},
                                  {"warnings", report.anomalies.count()},
                                  {"counts", object_of({{"fleets", counts.fleets},
                                                        {"agents", counts.agents},
                                                        {"messages", counts.messages},
                                                        {"receipts", counts.receipts},
                                                        {"ratifications", counts.ratifications}})},
                                  {"findings", std::move(findings)},
                                  {"undetectable", std::move(blind_spots)}}));
  const auto omitted = report.caught.count() + report.anomalies.count() - listed;
  if (omitted == 0) return json;
  return object_of(
      {{"truncated", true},
       {"findings_omitted", omitted},
       {"note",
        "Only the first findings are listed, errors first. `meshledger verify --json` lists all."}},
      std::move(json));
}

/// MeshFleet's callers match these words, which claim less than a log can show.
JsonObject evidence_scope() {
  return object_of(
      {{"profile", "unsigned_snapshot_consistency/v1"},
       {"ok_means", "no_detected_internal_consistency_contradiction"},
       {"assurance_ceiling", "internal_consistency_of_the_unsigned_snapshot_read"},
       {"not_established", JsonArray{"authorship_and_authenticated_provenance",
                                     "pre_read_snapshot_integrity_and_tamper_evidence",
                                     "content_binding", "completeness_and_deletion",
                                     "external_delivery_and_execution", "external_time"}}});
}

JsonObject wrapped(JsonObject body, Wrapping wrapping, Json bands) {
  if (wrapping == Wrapping::none) return body;
  if (wrapping == Wrapping::inspect) return inspection_of("verify", std::move(body));
  auto envelope = object_of(
      {{"schema", wrapping == Wrapping::v2 ? "meshfleet.verify/v2" : "meshfleet.verify/v3"},
       {"evidence_scope", evidence_scope()},
       {"report", std::move(body)}});
  if (wrapping == Wrapping::v3) set_member(envelope, "finding_local_bands", std::move(bands));
  return envelope;
}

std::string section_of(const Report& report, const Findings& findings, std::string_view heading,
                       ReportForm form) {
  auto text = fmt::format("{}: {}\n", heading, findings.count());
  for (const auto& finding : findings.kept()) {
    text += fmt::format("  {}  {}\n    {}\n", finding.check().id(), printable(finding.subject()),
                        printable(finding.detail()));
    if (form.explains) text += fmt::format("    {}\n", finding.check().meaning());
    const auto* about = referent_in(report, finding);
    if (about != nullptr && short_id_of(about->id))
      text +=
          fmt::format("    See the {}: meshledger show {}\n", about->noun(), short_form(about->id));
  }
  if (const auto more = findings.count() - findings.kept().size(); more > 0) {
    text += fmt::format("  … and {} more, which --json lists\n", more);
  }
  return text;
}

std::string heading_of(const Report& report) {
  const auto contents = describe(report.counts);
  if (!report.log) return fmt::format("A MeshFleet ledger: {}\n", contents);

  const auto& log = *report.log;
  if (log.end.index == 0) return "A ledger whose log cannot be read to its end\n";
  auto text = fmt::format("Ledger {}\n{}: {}\n",
                          printable(log.ledger.value_or(LedgerId{"without an id"}).str()),
                          counted(log.end.index, "event"), contents);
  if (log.imported + log.redactions > 0)
    text +=
        fmt::format("Of the events, {} imported and {} redacted\n", log.imported, log.redactions);
  text += fmt::format("Merkle root {}\n", log.root ? log.root->hex() : "unknown");
  for (const auto& place : log.checkpoint_places)
    text += fmt::format("Checkpoints found in {}\n", printable(place));
  if (!log.compared_at) return text + "The tables were not compared with the log\n";
  return text + fmt::format("Tables compared with the log as of {}\n",
                            counted(log.compared_at->index, "event"));
}

std::string advice_on_caught(const Report& report) {
  const bool contradicts_found = std::ranges::any_of(report.caught.kept(), [](const Finding& each) {
    return each.subject().starts_with("checkpoint in ");
  });
  if (!contradicts_found) return "";
  return "\nIf you restored a backup on purpose, run `meshledger checkpoint --after-restore`.";
}

std::string completeness_of(const Report& report, const LogFacts& log) {
  const auto end = report.complete_until();
  const auto time = report.complete_as_of();
  if (!end || !time) {
    return "clean; without a checkpoint, completeness is unproven\nEach approval and landing signs "
           "one, and so does `meshledger checkpoint`.";
  }
  const auto later = log.end.index - end->index;
  return fmt::format("clean, and complete up to the checkpoint of {}\nThat is as of {} UTC. {}",
                     counted(end->index, "event"), format_time(*time),
                     later == 0
                         ? "It covers the whole log."
                         : fmt::format("It does not cover the last {}.", counted(later, "event")));
}

std::string verdict_of(const Report& report) {
  if (!report.is_clean()) return "CAUGHT" + advice_on_caught(report);
  if (!report.log) return "clean, but a MeshFleet ledger cannot show that no records were removed";
  auto verdict = completeness_of(report, *report.log);
  if (const auto& end = report.log->original_end)
    verdict +=
        fmt::format("\nThis is a copy. Its original has had {}.", counted(end->index, "event"));
  return verdict;
}

}  // namespace

JsonObject json_of(const Report& report, ReportForm form, std::size_t most_listed) {
  JsonArray findings;
  JsonArray bands;
  for_each_listed(report, most_listed, [&](const Finding& finding, bool is_error) {
    findings.emplace_back(json_of(report, finding, is_error, form));
    bands.push_back(band_of(is_error));
  });
  auto body = body_of(report, std::move(findings), bands.size());
  return wrapped(std::move(body), form.wrapping, std::move(bands));
}

void write_json(const Report& report, ReportForm form, const Sink& sink) {
  JsonWriter writer{sink};
  const auto list = [&](const Visit& visit) {
    return [&, visit] { writer.array([&] { for_each_listed(report, SIZE_MAX, visit); }); };
  };
  const auto kept = report.caught.kept().size() + report.anomalies.kept().size();
  writer.value(wrapped(body_of(report, nullptr, kept), form.wrapping, nullptr),
               {{"findings", list([&](const Finding& finding, bool is_error) {
                   writer.value(json_of(report, finding, is_error, form));
                 })},
                {"finding_local_bands", list([&](const Finding& /*finding*/, bool is_error) {
                   writer.value(band_of(is_error));
                 })}});
}

std::string describe(const Report::Counts& counts) {
  return fmt::format("{}, {}, {}, {}, {}", counted(counts.fleets, "fleet"),
                     counted(counts.agents, "agent"), counted(counts.messages, "message"),
                     counted(counts.receipts, "receipt"), counted(counts.ratifications, "council"));
}

std::string text_of(const Report& report, ReportForm form) {
  auto text = heading_of(report) + '\n' + section_of(report, report.caught, "Caught", form) +
              section_of(report, report.anomalies, "Anomalies", form);
  text += "Undetectable, so not ruled out:\n";
  for (const auto& blind_spot : report.undetectable())
    text += fmt::format("  {}\n", blind_spot.detail);
  return text + fmt::format("\nVerdict: {}\n", verdict_of(report));
}

}  // namespace meshledger::inspect
