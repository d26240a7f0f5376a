include(web/assets.cmake)

add_module(COLD USES mcp platform/http)
