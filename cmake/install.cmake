# Everything that is installed finds the rest by relative paths, so a prefix can be moved.
install(TARGETS educe_cli)
install(TARGETS educe EXPORT educe)
install(DIRECTORY include/educe TYPE INCLUDE)

install(FILES ${MANUAL_PAGES} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES cli/completion/educe.bash RENAME educe
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES cli/completion/educe.zsh RENAME _educe
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/educe.pc.in educe.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/educe.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/educe)
write_basic_package_version_file(educe-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT educe NAMESPACE educe:: FILE educe-config.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/educe-config-version.cmake DESTINATION ${package_dir})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The educe maintainers")
set(CPACK_PACKAGE_DESCRIPTION "The educe command, its shared library and its headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
