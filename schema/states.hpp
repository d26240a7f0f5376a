#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include <wire/states_generated.h>

namespace meshledger {

using wire::AccountKind;
using wire::ActorKind;
using wire::AgentStatus;
using wire::Assurance;
using wire::Audience;
using wire::AutomaticReply;
using wire::CouncilStatus;
using wire::DelegationStage;
using wire::DependencyFailure;
using wire::DiscussionStatus;
using wire::EditMeans;
using wire::EvidenceKind;
using wire::Executor;
using wire::FailureKind;
using wire::FailureMode;
using wire::FileAccess;
using wire::FleetStatus;
using wire::GraphEnding;
using wire::Isolation;
using wire::LandingStage;
using wire::LetterType;
using wire::MessageType;
using wire::PermissionGround;
using wire::QualityGate;
using wire::ReportedStatus;
using wire::ResultContract;
using wire::RevisionCause;
using wire::RunStatus;
using wire::Sandbox;
using wire::SilencePolicy;
using wire::StoppedReason;
using wire::TaskPhase;
using wire::TestPurpose;
using wire::TestStatus;
using wire::WakeState;
using wire::WorkOutcome;

namespace wire {
// flatc gives each table of names a different name. These let templates find them.
inline auto names(AccountKind /*tag*/) { return EnumNamesAccountKind(); }
inline auto names(ActorKind /*tag*/) { return EnumNamesActorKind(); }
inline auto names(AgentStatus /*tag*/) { return EnumNamesAgentStatus(); }
inline auto names(Assurance /*tag*/) { return EnumNamesAssurance(); }
inline auto names(Audience /*tag*/) { return EnumNamesAudience(); }
inline auto names(AutomaticReply /*tag*/) { return EnumNamesAutomaticReply(); }
inline auto names(CouncilStatus /*tag*/) { return EnumNamesCouncilStatus(); }
inline auto names(DelegationStage /*tag*/) { return EnumNamesDelegationStage(); }
inline auto names(DependencyFailure /*tag*/) { return EnumNamesDependencyFailure(); }
inline auto names(DiscussionStatus /*tag*/) { return EnumNamesDiscussionStatus(); }
inline auto names(EditMeans /*tag*/) { return EnumNamesEditMeans(); }
inline auto names(EvidenceKind /*tag*/) { return EnumNamesEvidenceKind(); }
inline auto names(Executor /*tag*/) { return EnumNamesExecutor(); }
inline auto names(FailureKind /*tag*/) { return EnumNamesFailureKind(); }
inline auto names(FailureMode /*tag*/) { return EnumNamesFailureMode(); }
inline auto names(FileAccess /*tag*/) { return EnumNamesFileAccess(); }
inline auto names(FleetStatus /*tag*/) { return EnumNamesFleetStatus(); }
inline auto names(GraphEnding /*tag*/) { return EnumNamesGraphEnding(); }
inline auto names(Isolation /*tag*/) { return EnumNamesIsolation(); }
inline auto names(LandingStage /*tag*/) { return EnumNamesLandingStage(); }
inline auto names(LetterType /*tag*/) { return EnumNamesLetterType(); }
inline auto names(MessageType /*tag*/) { return EnumNamesMessageType(); }
inline auto names(PermissionGround /*tag*/) { return EnumNamesPermissionGround(); }
inline auto names(QualityGate /*tag*/) { return EnumNamesQualityGate(); }
inline auto names(ReportedStatus /*tag*/) { return EnumNamesReportedStatus(); }
inline auto names(ResultContract /*tag*/) { return EnumNamesResultContract(); }
inline auto names(RevisionCause /*tag*/) { return EnumNamesRevisionCause(); }
inline auto names(RunStatus /*tag*/) { return EnumNamesRunStatus(); }
inline auto names(Sandbox /*tag*/) { return EnumNamesSandbox(); }
inline auto names(SilencePolicy /*tag*/) { return EnumNamesSilencePolicy(); }
inline auto names(StoppedReason /*tag*/) { return EnumNamesStoppedReason(); }
inline auto names(TaskPhase /*tag*/) { return EnumNamesTaskPhase(); }
inline auto names(TestPurpose /*tag*/) { return EnumNamesTestPurpose(); }
inline auto names(TestStatus /*tag*/) { return EnumNamesTestStatus(); }
inline auto names(WakeState /*tag*/) { return EnumNamesWakeState(); }
inline auto names(WorkOutcome /*tag*/) { return EnumNamesWorkOutcome(); }
}  // namespace wire

/// An enumeration from states.fbs.
template <class T>
concept State = requires(T state) { wire::names(state); };

template <State S>
std::span<const char* const> names_of() {
  const auto* names = wire::names(S{});
  std::size_t count = 0;
  while (names[count] != nullptr) ++count;
  return {names, count};
}

template <State S>
std::string_view name_of(S state) {
  std::string_view name = names_of<S>()[static_cast<std::size_t>(state)];
  if (name.ends_with('_')) name.remove_suffix(1);  // flatc's escape for a C++ keyword.
  return name;
}

template <State S>
std::optional<S> state_named(std::string_view name) {
  for (std::size_t value = 0; value < names_of<S>().size(); ++value) {
    if (name_of(static_cast<S>(value)) == name) return static_cast<S>(value);
  }
  return std::nullopt;
}

// The platform's templates for JSON and SQLite cannot include this header. They find these two
// functions by the namespace of their argument.
namespace wire {
using meshledger::name_of;

template <State S>
bool read_name(std::string_view name, S& state) {
  const auto named = state_named<S>(name);
  state = named.value_or(state);
  return named.has_value();
}
}  // namespace wire

}  // namespace meshledger
