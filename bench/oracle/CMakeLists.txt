add_executable(ask_oracle ask_oracle.c)
target_link_libraries(ask_oracle PRIVATE educe)
add_executable(bare_starts bare_starts.c)
