set(package ${CMAKE_CURRENT_BINARY_DIR}/educe)
file(MAKE_DIRECTORY ${package})
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/educe/*.h)
add_custom_command(OUTPUT ${package}/_ffi.py DEPENDS generate_ffi.py ${headers}
                   COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/generate_ffi.py
                           ${PROJECT_SOURCE_DIR}/include ${package}/_ffi.py)
add_custom_target(python_package ALL DEPENDS ${package}/_ffi.py educe)

if(SKBUILD)
  set(EDUCE_PYTHON_DIR .)
endif()
if(EDUCE_PYTHON_DIR)
  install(DIRECTORY educe DESTINATION ${EDUCE_PYTHON_DIR} PATTERN __pycache__ EXCLUDE)
  install(FILES ${package}/_ffi.py DESTINATION ${EDUCE_PYTHON_DIR}/educe)
  install(FILES $<TARGET_FILE:educe> DESTINATION ${EDUCE_PYTHON_DIR}/educe RENAME libeduce.so)
endif()

if(SKBUILD)
  install(TARGETS educe_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  # Tests and benchmarks import the package from the build folder.
  file(GLOB modules CONFIGURE_DEPENDS educe/*.py)
  foreach(file ${modules} ${PROJECT_BINARY_DIR}/src/libeduce.so)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
