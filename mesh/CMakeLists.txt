add_room(mesh
  SOURCES identity.cpp keys.cpp requests.cpp review.cpp
          attempts/rules.cpp attempts/schedule.cpp councils/council.cpp councils/rules.cpp
          discussions/discussion.cpp discussions/rules.cpp fleets/fleet.cpp fleets/rules.cpp
          messages/rules.cpp
  PUBLIC eventlog)
