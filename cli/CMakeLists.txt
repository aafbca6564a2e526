file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

# commands/GROUP_NAME.c defines GROUP_NAME_command, so adding a file adds the command.
file(GLOB commands CONFIGURE_DEPENDS commands/*.c)
list(TRANSFORM commands REPLACE "^.*/(.*)\\.c$" "\\1")
list(TRANSFORM commands REPLACE "^.+$" "COMMAND(\\0)\n" OUTPUT_VARIABLE definitions)
string(JOIN "" definitions ${definitions})
file(GENERATE OUTPUT commands.def CONTENT "${definitions}")

pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
add_executable(educe_cli ${sources})
target_include_directories(educe_cli PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(educe_cli PRIVATE PkgConfig::POPT PkgConfig::JANSSON m)
set_target_properties(educe_cli PROPERTIES OUTPUT_NAME educe
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The command carries the library, so it starts sooner and runs wherever it is put. It still sees
# only the public headers.
target_link_libraries(educe_cli PRIVATE $<LINK_ONLY:educe_internal>)
target_include_directories(educe_cli PRIVATE ${PROJECT_SOURCE_DIR}/include)

# The program writes its own manual pages, so they cannot go stale.
set(MANUAL_DIR ${PROJECT_BINARY_DIR}/man1)
file(MAKE_DIRECTORY ${MANUAL_DIR})
foreach(command "" ${commands})
  string(REPLACE "_" ";" words "${command}")
  string(JOIN "-" page educe ${words})
  add_custom_command(OUTPUT ${MANUAL_DIR}/${page}.1 DEPENDS educe_cli
                     COMMAND educe_cli --manual ${words} > ${MANUAL_DIR}/${page}.1)
  list(APPEND MANUAL_PAGES ${MANUAL_DIR}/${page}.1)
endforeach()
add_custom_target(manual ALL DEPENDS ${MANUAL_PAGES})
set(MANUAL_PAGES ${MANUAL_PAGES} PARENT_SCOPE)
