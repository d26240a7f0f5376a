include(web/assets.cmake)

add_module(USES mcp platform/http)
