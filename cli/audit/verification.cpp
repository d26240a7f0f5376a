#include "cli/audit/verification.hpp"

#include <stdexcept>

#include "cli/approvals/evidence.hpp"
#include "cli/current_log.hpp"
#include "cli/output/console.hpp"
#include "cli/output/output.hpp"
#include "inspect/transfer/event_lines.hpp"
#include "landing/checkpoints.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {
namespace {

inspect::Report verify_any(const Path& target, const inspect::VerifyOptions& verify_options) {
  if (!exists(target) || is_directory(target)) return verify_folder(target, verify_options);

  const inspect::Source source{target};
  if (source.is_event_lines())
    return verify_events(source, TemporaryFolder{}.path(), verify_options);
  if (verify_options.trusted_checkpoint)
    throw std::invalid_argument{
        "--checkpoint cannot be used with a MeshFleet ledger, which has no log"};
  return inspect::verify(source.read_document(), verify_options);
}

}  // namespace

Parameter checkpoint_parameter() {
  return {.name = "--checkpoint",
          .placeholder = "FILE",
          .help = "Check the log against this checkpoint, which you kept elsewhere. Needs --key"};
}

Parameter checkpoint_key_parameter() {
  return {.name = "--key",
          .placeholder = "KEY",
          .help = "The public key from `meshledger key`, or a file that contains it"};
}

std::optional<inspect::TrustedCheckpoint> trusted_checkpoint_in(const CliArguments& args) {
  const auto file = args.find("--checkpoint");
  const auto key = args.find("--key");
  if (!file && !key) return std::nullopt;
  if (!file || !key)
    throw std::invalid_argument{
        "--checkpoint and --key go together; `meshledger key` prints the key"};

  return inspect::TrustedCheckpoint{.note = read_whole_file(*file, limits::note_bytes),
                                    .key = verifier_key_in(*key)};
}

inspect::Report verify_folder(const Path& folder, const inspect::VerifyOptions& verify_options) {
  try {
    const auto log = log_to_read(folder);
    return inspect::verify(log, verify_options, ProgressBar{"Verifying"}.progress());
  } catch (const eventlog::Unindexable& damage) {
    inspect::Report report{verify_options.most_kept};
    report.caught.add("log.damaged", "log.mdb", "{}; the checks stopped there", damage.what());
    report.log.emplace();
    return report;
  }
}

inspect::Report verify_events(const inspect::Source& source, const Path& folder,
                              const inspect::VerifyOptions& verify_options) {
  try {
    source.read_events(folder, ProgressBar{"Reading"}.progress());
  } catch (const inspect::AlteredExport& altered) {
    inspect::Report report{verify_options.most_kept};
    report.caught.add(altered.check, inspect::subject_of(altered.position), "{}", altered.what());
    report.log = {.end = altered.position};
    return report;
  }
  return verify_folder(folder, verify_options);
}

int run_verification(const Settings& settings, Verification verification) {
  verification.verify_options.find_checkpoints = [&](const eventlog::Log& log) {
    auto known = landing::known_checkpoints(log, settings.environment, ".");
    // What a path names is a copy, unless that is the command's own ledger.
    std::error_code absent;
    if (!known.is_in_use &&
        !equivalent(log.folder(), settings.named_ledger.value_or(Path{}), absent))
      known.is_copy = true;
    return known;
  };
  if (!verification.wants_json) verification.verify_options.most_kept = findings_in_text;
  const auto report = verify_any(verification.target, verification.verify_options);
  if (verification.wants_json) {
    Output output;
    write_json(report, verification.form, output.sink());
    output.finish();
  } else {
    print(text_of(report, verification.form));
  }
  return report.is_clean() ? exit_status::success : exit_status::negative;
}

}  // namespace meshledger::cli
