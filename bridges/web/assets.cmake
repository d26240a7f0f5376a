# Puts the page into the binary. Its modules become one script by losing their imports and exports,
# so their top-level names must all differ, and each is listed after those that it imports.
set(modules dom format routes ticket listener parts trouble sheet proof actions layout graph swimlane
            message work claims letters overview fleet run agent syntax diff passkeys invitation
            ballot change council audit why cost search report live place main)
set(sheets base parts views diff actions phone paper)

function(read_asset file variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web/${file})
  file(READ web/${file} text)
  set(${variable} "${${variable}}${text}" PARENT_SCOPE)
endfunction()

read_asset(frame.html frame)
foreach(sheet IN LISTS sheets)
  read_asset(style/${sheet}.css style)
endforeach()
foreach(module IN LISTS modules)
  read_asset(script/${module}.js script)
endforeach()
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")
configure_file(web/assets.hpp.in ${PROJECT_BINARY_DIR}/generated/bridges/web/assets.hpp @ONLY)
