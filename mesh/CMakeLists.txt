add_room(mesh
  SOURCES councils/council.cpp councils/rules.cpp fleets/fleet.cpp fleets/rules.cpp identity.cpp
          keys.cpp messages/rules.cpp requests.cpp review.cpp
  PUBLIC eventlog)
