file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

# Compiled once: users get the shared library, and the command and the tests the static one.
add_library(educe_objects OBJECT ${sources})
target_include_directories(educe_objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_compile_definitions(educe_objects PUBLIC PCRE2_CODE_UNIT_WIDTH=8)
target_link_libraries(educe_objects PUBLIC PkgConfig::LIBRARIES ${CSV_LIBRARY} Threads::Threads m)
set_source_files_properties(base/version.c PROPERTIES
                            COMPILE_DEFINITIONS EDUCE_VERSION_TEXT="${PROJECT_VERSION}")

add_library(educe SHARED)
add_library(educe::educe ALIAS educe)
target_link_libraries(educe PRIVATE educe_objects)
target_link_options(educe PRIVATE -Wl,--as-needed -Wl,-Bsymbolic-functions)
target_include_directories(educe INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# The soname changes only when compiled programs would break; educe/core.h says what keeps them whole.
set_target_properties(educe PROPERTIES VERSION 1.${PROJECT_VERSION} SOVERSION 1)

add_library(educe_internal STATIC EXCLUDE_FROM_ALL)
target_link_libraries(educe_internal PUBLIC educe_objects)
