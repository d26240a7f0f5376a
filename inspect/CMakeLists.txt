add_room(inspect
  SOURCES agent_views.cpp audit_views.cpp csv.cpp discussion_view.cpp event_views.cpp excerpt.cpp
          json.cpp json_outline.cpp json_reader.cpp json_views.cpp json_writer.cpp terminal.cpp
          text_views.cpp time_text.cpp yaml.cpp
          approvals/approval.cpp approvals/archive.cpp approvals/policy.cpp
          corpus/corpus.cpp corpus/edits.cpp corpus/forger.cpp corpus/results.cpp corpus/script.cpp
          proofs/account.cpp proofs/dossier.cpp proofs/proof.cpp
          records/audit.cpp records/ballots.cpp records/database.cpp records/document.cpp
          records/field.cpp records/rows.cpp records/runs.cpp records/table_records.cpp
          records/work_receipts.cpp
          records/audit/councils.cpp records/audit/discussions.cpp records/audit/fleets.cpp
          records/audit/messages.cpp records/audit/work_receipts.cpp
          records/discussion/attempts.cpp records/discussion/course.cpp
          records/discussion/envelope.cpp records/discussion/posts.cpp
          runs/log_lines.cpp runs/report.cpp runs/results.cpp runs/status.cpp runs/tree.cpp
          runs/zhin_records.cpp
          transfer/event_json.cpp transfer/event_lines.cpp transfer/export.cpp transfer/import.cpp
          transfer/source.cpp transfer/translation.cpp
          verify/index_audit.cpp verify/live_tables.cpp verify/log_audit.cpp verify/report.cpp
          verify/report_views.cpp verify/row_audit.cpp verify/verify.cpp
  PUBLIC projections Boost::json PkgConfig::YAML
  PRIVATE Threads::Threads)
target_precompile_headers(inspect PUBLIC <boost/json/value.hpp>)
