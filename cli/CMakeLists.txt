add_room(cli
  SOURCES console.cpp command_line.cpp settings.cpp workspace.cpp
          demo/client.cpp demo/script.cpp
          subcommands/call.cpp subcommands/clean.cpp subcommands/demo.cpp subcommands/inspect.cpp
          subcommands/logs.cpp subcommands/mcp.cpp subcommands/rebuild.cpp subcommands/tools.cpp
          subcommands/verify.cpp subcommands/workers.cpp
  PUBLIC mcp
  PRIVATE CLI11::CLI11)

add_executable(meshledger main.cpp)
target_link_libraries(meshledger PRIVATE cli)
