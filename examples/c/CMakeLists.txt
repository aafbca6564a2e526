cmake_minimum_required(VERSION 3.21)
project(educe_examples LANGUAGES C)

if(NOT TARGET educe::educe)
  find_package(educe REQUIRED)
endif()
enable_testing()

add_executable(fit_rule fit_rule.c)
target_link_libraries(fit_rule PRIVATE educe::educe)
add_test(NAME example_fit_rule COMMAND fit_rule)
set_tests_properties(example_fit_rule PROPERTIES
                     PASS_REGULAR_EXPRESSION "deploy = 4, .* from 3 to 5\n3 lines match")

add_executable(learn_grammar learn_grammar.c)
target_link_libraries(learn_grammar PRIVATE educe::educe)
add_test(NAME example_learn_grammar COMMAND learn_grammar)
set_tests_properties(example_learn_grammar PROPERTIES PASS_REGULAR_EXPRESSION "is accepted")
