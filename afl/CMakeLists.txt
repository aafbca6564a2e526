# A custom mutator for AFL++. Like the command, it carries the library and sees only its headers.
add_library(educe_afl MODULE mutator.c)
target_include_directories(educe_afl PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(educe_afl PRIVATE $<LINK_ONLY:educe_internal>)
target_link_options(educe_afl PRIVATE -Wl,--exclude-libs,ALL -Wl,--as-needed)
set_target_properties(educe_afl PROPERTIES PREFIX "" OUTPUT_NAME educe-afl
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(SKBUILD)
  install(TARGETS educe_afl DESTINATION educe)
else()
  install(TARGETS educe_afl DESTINATION ${CMAKE_INSTALL_LIBDIR}/educe)
endif()
