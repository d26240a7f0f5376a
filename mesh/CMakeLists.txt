add_room(mesh
  SOURCES a2a_tasks.cpp approvers.cpp identity.cpp imports.cpp keys.cpp letters.cpp names.cpp
          redaction.cpp rehearing.cpp requests.cpp review.cpp work_receipts.cpp
          attempts/rules.cpp attempts/schedule.cpp
          claims/automaton.cpp claims/claim.cpp claims/pattern.cpp claims/rules.cpp
          councils/council.cpp councils/rules.cpp councils/vote_action.cpp
          discussions/discussion.cpp discussions/rules.cpp
          fleets/addresses.cpp fleets/fleet.cpp fleets/joining.cpp fleets/models.cpp
          fleets/rules.cpp fleets/templates.cpp messages/rules.cpp
          routing/directory.cpp routing/ranking.cpp routing/rules.cpp routing/scorer.cpp
          routing/words.cpp
          runs/admission.cpp runs/briefs.cpp runs/cycles.cpp runs/delegations.cpp runs/graph.cpp
          runs/handback.cpp runs/inheritance.cpp runs/invariants.cpp runs/keys.cpp runs/permits.cpp
          runs/rehearing.cpp runs/rules.cpp runs/scheduler.cpp runs/steps.cpp runs/task.cpp
  PUBLIC eventlog
  PRIVATE Boost::headers Boost::json)
# Scores are compared exactly, so each operation must round as it is written.
target_compile_options(mesh PRIVATE -ffp-contract=off)
