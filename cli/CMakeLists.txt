file(GLOB subcommands CONFIGURE_DEPENDS subcommands/*.cpp)
add_room(cli
  SOURCES ${subcommands} command_line.cpp console.cpp copies.cpp meshfleet.cpp output.cpp
          settings.cpp verification.cpp workspace.cpp
          approvals/evidence.cpp approvals/people.cpp
          demo/client.cpp demo/script.cpp inspection/follow.cpp inspection/question.cpp
  PUBLIC mcp
  PRIVATE CLI11::CLI11 OpenSSL::Crypto)

add_executable(meshledger main.cpp)
target_link_libraries(meshledger PRIVATE cli)
