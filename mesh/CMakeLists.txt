add_room(mesh
  SOURCES approvers.cpp identity.cpp imports.cpp keys.cpp names.cpp redaction.cpp requests.cpp
          review.cpp
          attempts/rules.cpp attempts/schedule.cpp
          claims/automaton.cpp claims/claim.cpp claims/pattern.cpp claims/rules.cpp
          councils/council.cpp councils/rules.cpp councils/vote_action.cpp
          discussions/discussion.cpp discussions/rules.cpp
          fleets/addresses.cpp fleets/fleet.cpp fleets/joining.cpp fleets/models.cpp
          fleets/rules.cpp messages/rules.cpp
  PUBLIC eventlog
  PRIVATE Boost::headers)
