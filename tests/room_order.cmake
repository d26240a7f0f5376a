# Fails if a file in one of ROOMS includes anything of ours but its own room and those before it.
#
#   cmake -DROOT=<source folder> "-DROOMS=schema;eventlog;..." -P room_order.cmake

cmake_minimum_required(VERSION 3.25)

set(allowed)
foreach(room IN LISTS ROOMS)
  list(APPEND allowed ${room})
  file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${room}/*.cpp ${ROOT}/${room}/*.hpp)
  if(NOT files)
    message(SEND_ERROR "${room} has no source files")
  endif()
  foreach(file IN LISTS files)
    file(STRINGS ${ROOT}/${file} includes REGEX "^ *# *include")
    foreach(line IN LISTS includes)
      string(REGEX MATCH "([\"<])([^/\">]*)" _ "${line}")
      set(folder ${CMAKE_MATCH_2})
      if((CMAKE_MATCH_1 STREQUAL "\"" OR folder IN_LIST ROOMS) AND NOT folder IN_LIST allowed)
        message(SEND_ERROR "${file} may not include from ${folder}: ${line}")
      endif()
    endforeach()
  endforeach()
endforeach()
