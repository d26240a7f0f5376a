file(READ hosts/opencode_plugin.ts opencode_plugin)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS hosts/opencode_plugin.ts)
configure_file(hosts/opencode_plugin.hpp.in
  ${PROJECT_BINARY_DIR}/generated/cli/hosts/opencode_plugin.hpp @ONLY)

file(GLOB subcommands CONFIGURE_DEPENDS subcommands/*.cpp)
add_room(cli
  SOURCES ${subcommands} checkup.cpp client.cpp command_line.cpp console.cpp copies.cpp
          current_log.cpp exporting.cpp meshfleet.cpp output.cpp settings.cpp vacancy.cpp
          verification.cpp workspace.cpp
          advice/budget_report.cpp advice/budget_snapshot.cpp advice/routeplane.cpp
          advice/routeplane_fetch.cpp advice/wrapper_usage.cpp
          approvals/evidence.cpp approvals/people.cpp cluster/options.cpp cluster/standing.cpp
          dashboard/board.cpp dashboard/fleet_events.cpp dashboard/screen.cpp dashboard/viewer.cpp
          demo/script.cpp demo/sequel.cpp goals/display.cpp
          hosts/edits.cpp hosts/hosts.cpp inspection/follow.cpp inspection/question.cpp
  PUBLIC bridges
  PRIVATE CLI11::CLI11 OpenSSL::Crypto PkgConfig::NCURSES)
target_include_directories(cli SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})

add_executable(meshledger main.cpp)
target_link_libraries(meshledger PRIVATE cli)
