# What `./dev install` puts in place, and `./dev package` into a .deb.

include(GNUInstallDirs)

set(page ${PROJECT_BINARY_DIR}/meshledger.1)
add_custom_command(
  OUTPUT ${page}.gz
  COMMAND meshledger man-page > ${page}
  COMMAND gzip --best --no-name --force ${page}
  DEPENDS meshledger)
add_custom_target(man_page ALL DEPENDS ${page}.gz)

set(share ${CMAKE_INSTALL_DATADIR})
install(TARGETS meshledger)
install(FILES ${page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion/meshledger DESTINATION ${share}/bash-completion/completions)
install(FILES completion/meshledger.fish DESTINATION ${share}/fish/vendor_completions.d)
# Debian's zsh looks in the first under /usr, and every zsh in the second under /usr/local.
install(FILES completion/_meshledger DESTINATION ${share}/zsh/vendor-completions)
install(FILES completion/_meshledger DESTINATION ${share}/zsh/site-functions)
install(FILES ../README.md ../CHANGELOG.md TYPE DOC)
install(FILES ../LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY ../docs ../examples TYPE DOC)
install(DIRECTORY ci DESTINATION ${CMAKE_INSTALL_DOCDIR}/packaging)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The meshledger authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "run coding agents, and prove what they did")
set(CPACK_PACKAGE_DESCRIPTION
  "An MCP server that spawns fleets of coding agents, carries their messages,
receipts and votes, and keeps each as an event in a log under a Merkle tree.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git, openssh-client, bubblewrap, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS nats-server)
include(CPack)
