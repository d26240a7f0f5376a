#pragma once

#include "cli/command_line.hpp"
#include "inspect/transfer/source.hpp"
#include "inspect/verify/report_views.hpp"
#include "inspect/verify/verify.hpp"

namespace meshledger::cli {

/// Of each class. More would scroll the first ones off the screen.
inline constexpr std::size_t findings_in_text = 20;

struct Verification {
  /// A ledger's folder, or a file that holds one.
  Path target;
  bool wants_json = false;
  inspect::ReportForm form{};
  inspect::VerifyOptions verify_options{};
};

Parameter checkpoint_parameter();
Parameter checkpoint_key_parameter();
/// What those two options give.
std::optional<inspect::TrustedCheckpoint> trusted_checkpoint_in(const CliArguments& args);

inspect::Report verify_folder(const Path& folder, const inspect::VerifyOptions& verify_options);

/// Makes the log of exported events in `folder`, and verifies that.
inspect::Report verify_events(const inspect::Source& source, const Path& folder,
                              const inspect::VerifyOptions& verify_options);

/// Prints the report, and returns the exit status. Unless it is given a checkpoint, it uses all
/// that this machine has.
int run_verification(const Settings& settings, Verification verification);

}  // namespace meshledger::cli
