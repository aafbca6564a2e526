file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

# commands/NAME.c defines NAME_command, so adding a file adds the command.
file(GLOB commands CONFIGURE_DEPENDS commands/*.c)
list(TRANSFORM commands REPLACE "^.*/(.*)\\.c$" "COMMAND(\\1)\n")
string(JOIN "" commands ${commands})
file(GENERATE OUTPUT commands.def CONTENT "${commands}")

pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
add_executable(educe_cli ${sources})
target_include_directories(educe_cli PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(educe_cli PRIVATE educe PkgConfig::POPT PkgConfig::JANSSON m)
set_target_properties(educe_cli PROPERTIES OUTPUT_NAME educe
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
