# Everything comes from the distribution's packages; `./dev` installs them on Debian.

# Binding Boost's shared libraries would be a twentieth of each start of the program.
find_package(Boost 1.81 CONFIG REQUIRED)
find_library(BOOST_ARCHIVE libboost_url.a PATHS ${Boost_DIR}/../.. NO_DEFAULT_PATH)
if(BOOST_ARCHIVE AND NOT DEFINED Boost_USE_STATIC_LIBS)
  set(Boost_USE_STATIC_LIBS ON)
endif()
find_package(Boost CONFIG REQUIRED COMPONENTS filesystem url)
if(Boost_VERSION VERSION_GREATER_EQUAL 1.86)
  find_package(Boost CONFIG REQUIRED COMPONENTS process)
endif()
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
# Otherwise a JSON value converts to any type that is asked of it, and throws if it holds another.
set_property(TARGET nlohmann_json::nlohmann_json APPEND PROPERTY
  INTERFACE_COMPILE_DEFINITIONS JSON_USE_IMPLICIT_CONVERSIONS=0)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto SSL)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LMDB REQUIRED IMPORTED_TARGET lmdb)
pkg_check_modules(NATS REQUIRED IMPORTED_TARGET libnats>=3.4)
pkg_check_modules(NCURSES REQUIRED IMPORTED_TARGET ncursesw)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
# Their macros change nothing for C++ on Linux, and GCC shares no precompiled header across them.
set_target_properties(PkgConfig::NCURSES PkgConfig::UTF8PROC PROPERTIES
  INTERFACE_COMPILE_OPTIONS "")
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-cpp)

# Only its headers are used, and its CMake package changes name between versions.
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
find_program(FLATC flatc REQUIRED)

# Also used as headers alone, so that no process pays to load it.
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)
