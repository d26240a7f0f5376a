# Holds each module's includes to what its add_module() declares. LIST is a file with a call of
# module() for each, in which none comes before one that it uses.
#
#   cmake -DROOT=<source folder> -DLIST=<file> -P layering.cmake

cmake_minimum_required(VERSION 3.25)

function(module folder)
  cmake_parse_arguments(module "" "" "USES;NEVER" ${ARGN})
  set(allowed ${folder})
  foreach(used IN LISTS module_USES)
    list(APPEND allowed ${allowed_in_${used}})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set(allowed_in_${folder} ${allowed} PARENT_SCOPE)
  list(JOIN allowed | allowed)
  list(JOIN module_NEVER | never)
  set(unused ${module_USES})

  file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${folder}/*.cpp ${ROOT}/${folder}/*.hpp)
  foreach(file IN LISTS files)
    file(STRINGS ${ROOT}/${file} lines REGEX "^ *# *include")
    foreach(line IN LISTS lines)
      string(REGEX MATCH "([\"<])([^\">]*)" _ "${line}")
      set(header ${CMAKE_MATCH_2})
      set(is_ours FALSE)
      if(CMAKE_MATCH_1 STREQUAL "\"" OR EXISTS ${ROOT}/${header})
        set(is_ours TRUE)
      endif()
      # The few headers that lie directly in platform/ are for every module.
      if((is_ours AND NOT header MATCHES "^((${allowed})/|platform/[^/]*$)")
         OR (never AND header MATCHES "^(${never})"))
        message(SEND_ERROR "${file} may not include ${header}")
      endif()
      string(REGEX MATCH "^(platform/)?[^/]*" owner ${header})
      list(REMOVE_ITEM unused ${owner})
    endforeach()
  endforeach()
  foreach(used IN LISTS unused)
    message(SEND_ERROR "${folder} lists ${used}, and includes nothing of it")
  endforeach()
endfunction()

include(${LIST})
