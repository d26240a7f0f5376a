# add_module([USES ...] [NEVER ...] [PUBLIC ...] [PRIVATE ...]) declares the library
# of the current folder, made of every source under it except a program's main.cpp. Its target has
# the folder's name, with `_` for `/`.
#
#   USES     the modules that it may include from, besides those that they use
#   NEVER    beginnings of paths that it may not include, even so
#   PUBLIC   the libraries of others that its headers need
#   PRIVATE  those that only its sources need
#
# tests/layering.cmake holds the includes to USES and NEVER.
function(add_module)
  cmake_parse_arguments(PARSE_ARGV 0 module "" "" "USES;NEVER;PUBLIC;PRIVATE")
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR}
    OUTPUT_VARIABLE folder)
  string(REPLACE / _ name ${folder})
  string(REPLACE / _ used "${module_USES}")

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${used} ${module_PUBLIC} PRIVATE ${module_PRIVATE})
  target_precompile_headers(${name} REUSE_FROM precompiled)
  target_link_libraries(${name} PRIVATE precompiled)
  compile_by_folder(${name})
  # The upgrade tests replace the object of a *_version.cpp when they link, so it stays apart.
  list(FILTER sources INCLUDE REGEX "/(format|index)_version\\.cpp$")
  set_property(SOURCE ${sources} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

  set_property(GLOBAL APPEND_STRING PROPERTY MODULE_LIST
    "module(${folder} USES ${module_USES} NEVER ${module_NEVER})\n")
endfunction()

# In a unity build, the target's sources in each folder are compiled as one file. Most of a small
# file's time goes on templates that its neighbours use too. So a name that is local to a file must
# not be used for something else in the same folder.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
