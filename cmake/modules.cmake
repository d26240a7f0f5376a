# add_module([COLD] [USES ...] [NEVER ...] [PUBLIC ...] [PRIVATE ...]) declares the library of the
# current folder, made of every source under it except a program's main.cpp. Its target has the
# folder's name, with `_` for `/`.
#
#   COLD     its time goes on waiting, so a release optimises it less and builds it sooner
#   USES     the modules that it may include from, besides those that they use
#   NEVER    beginnings of paths that it may not include, even so
#   PUBLIC   the libraries of others that its headers need
#   PRIVATE  those that only its sources need
#
# tests/layering.cmake holds the includes to USES and NEVER.
function(add_module)
  cmake_parse_arguments(PARSE_ARGV 0 module COLD "" "USES;NEVER;PUBLIC;PRIVATE")
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR}
    OUTPUT_VARIABLE folder)
  string(REPLACE / _ name ${folder})
  string(REPLACE / _ used "${module_USES}")

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${used} ${module_PUBLIC} PRIVATE ${module_PRIVATE})
  if(module_COLD)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  else()
    set_property(GLOBAL APPEND PROPERTY HOT_OBJECTS $<TARGET_OBJECTS:${name}>)
  endif()
  use_precompiled_headers(${name})
  compile_together(${name})
  # The upgrade tests replace the object of format_version.cpp when they link, so it stays apart.
  list(FILTER sources INCLUDE REGEX "/format_version\\.cpp$")
  set_property(SOURCE ${sources} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

  set_property(GLOBAL APPEND_STRING PROPERTY MODULE_LIST
    "module(${folder} USES ${module_USES} NEVER ${module_NEVER})\n")
endfunction()

# The linker keeps the first copy that it meets of each template, so the modules that are fully
# optimised must come before the cold ones.
function(link_all_modules program)
  get_property(hot GLOBAL PROPERTY HOT_OBJECTS)
  target_link_libraries(${program} PRIVATE ${hot} cli)
endfunction()

# Most of a small file's compile time goes on templates that its neighbours use too. So a unity build
# compiles all of a target's sources as one file, and a name that is local to a source must not mean
# something else in another.
function(compile_together target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${target})
endfunction()

# Compiles the sources under these subfolders as a file of their own. That keeps a rebuild short,
# and lets the cores share a large module.
function(compile_apart first)
  foreach(folder IN ITEMS ${first} ${ARGN})
    file(GLOB_RECURSE sources ${folder}/*.cpp)
    string(MAKE_C_IDENTIFIER ${first} group)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
