# Writes the header that names the commit of the source, and leaves it alone if that is the same.
#
#   cmake -DSOURCE=<source folder> -DHEADER=<file> -P source_commit.cmake

set(commit "")
set(is_modified false)
# A source archive may have been unpacked inside some other repository.
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git rev-parse --verify --quiet HEAD
    WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND git --no-optional-locks status --porcelain
    WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE changes ERROR_QUIET)
  if(NOT changes STREQUAL "")
    set(is_modified true)
  endif()
endif()

file(CONFIGURE OUTPUT ${HEADER} @ONLY CONTENT [[
#pragma once

#include <string_view>

namespace meshledger::source {
/// Empty if git could not tell.
inline constexpr std::string_view commit = "@commit@";
inline constexpr bool is_modified = @is_modified@;
}  // namespace meshledger::source
]])
