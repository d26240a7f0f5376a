file(READ setup/hosts/opencode_plugin.ts opencode_plugin)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS setup/hosts/opencode_plugin.ts)
configure_file(setup/hosts/opencode_plugin.hpp.in
  ${PROJECT_BINARY_DIR}/generated/cli/setup/hosts/opencode_plugin.hpp @ONLY)

add_module(COLD
  USES bridges
  PRIVATE CLI11::CLI11 OpenSSL::Crypto PkgConfig::NCURSES)
compile_apart(setup)
compile_apart(daily)
compile_apart(hosts/hook)
compile_apart(daily/changes daily/dashboard daily/run)
target_include_directories(cli SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})

add_executable(meshledger main.cpp)
link_all_modules(meshledger)
use_precompiled_headers(meshledger)
