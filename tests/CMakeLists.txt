pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Every test_NAME.c is a cmocka program. The other C files are the slow twins and shared fixtures.
file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
file(GLOB_RECURSE support CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM support ${programs})
list(FILTER support EXCLUDE REGEX "^fuzz/")
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC educe_internal PkgConfig::CMOCKA)

foreach(source ${programs})
  string(REGEX REPLACE "/test_(.*)\\.c$" "_\\1" name ${source})
  string(REPLACE "/" "_" name ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  target_link_options(${name} PRIVATE -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc)
  add_test(NAME ${name} COMMAND ${name})
  # ThreadSanitizer is slow, so CI gives it only the tests that speak of threads.
  file(STRINGS ${source} mentions REGEX "[Tt]hread")
  if(mentions)
    set_tests_properties(${name} PROPERTIES LABELS threads)
  endif()
endforeach()

# Every cli/test_NAME.py drives the built command as a user would.
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script ${scripts})
  string(REGEX REPLACE "^.*/test_(.*)\\.py$" "cli_\\1" name ${script})
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B ${script})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT EDUCE=$<TARGET_FILE:educe_cli>)
endforeach()

# Every python/test_NAME.py tests the Python package.
if(EDUCE_PYTHON)
  file(GLOB scripts CONFIGURE_DEPENDS python/test_*.py)
  foreach(script ${scripts})
    string(REGEX REPLACE "^.*/test_(.*)\\.py$" "python_\\1" name ${script})
    add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B ${script})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  endforeach()
endif()
