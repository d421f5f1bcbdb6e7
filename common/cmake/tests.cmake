# Each .cpp in a tests/ folder is one doctest program and one CTest test:
#   *_schedules.cpp  runs under the deterministic scheduler (label "schedules")
#   *_native.cpp     runs on ordinary threads (label "native")
# The target tests-<label> builds the programs with that label.

if(POOLS_TESTS)
  enable_testing()
  execute_process(
    COMMAND sh "${CMAKE_CURRENT_LIST_DIR}/find_doctest.sh" "${CMAKE_BINARY_DIR}"
    OUTPUT_VARIABLE doctest_include OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)

  # Unoptimised: tests compile three times faster, and a failure's lines are exact.
  add_library(test_settings INTERFACE)
  target_include_directories(test_settings SYSTEM INTERFACE "${doctest_include}")
  target_link_libraries(test_settings INTERFACE pool_lessons::pools)
  target_compile_options(test_settings INTERFACE -O0 -g1 -UNDEBUG)

  add_library(test_main OBJECT EXCLUDE_FROM_ALL "${POOLS_ROOT}/common/testing/main.cpp")
  target_link_libraries(test_main PUBLIC test_settings)
  set_target_properties(test_main PROPERTIES POSITION_INDEPENDENT_CODE ON)

  if(POOLS_SANITIZE MATCHES "thread")
    set(POOLS_NO_CHECKER "The checker takes the place of ThreadSanitizer.")
  endif()
  if(NOT POOLS_NO_CHECKER)
    include("${CMAKE_CURRENT_LIST_DIR}/checker.cmake")
  endif()

  if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT POOLS_SANITIZE)
    add_library(failing_new MODULE EXCLUDE_FROM_ALL "${POOLS_ROOT}/common/testing/failing_new.cpp")
    target_link_libraries(failing_new PRIVATE pool_lessons::pools)
    target_compile_options(failing_new PRIVATE -fsized-deallocation)
  endif()

  foreach(label all schedules native programs)
    add_custom_target(tests-${label})
  endforeach()
endif()

function(pools_register_test test target group kind)
  set_tests_properties(${test} PROPERTIES
    LABELS "${group};${kind}" TIMEOUT 300 SKIP_RETURN_CODE 77)
  if(NOT TARGET tests-${group})
    add_custom_target(tests-${group})
  endif()
  if(TARGET ${target})
    foreach(label all ${group} ${kind})
      add_dependencies(tests-${label} ${target})
    endforeach()
  endif()
endfunction()

# pools_add_tests(<group> <folder from the root>...)
function(pools_add_tests group)
  if(NOT POOLS_TESTS)
    return()
  endif()
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS "${POOLS_ROOT}/${folder}/tests/*.cpp")
    foreach(source IN LISTS sources)
      get_filename_component(stem "${source}" NAME_WE)
      if(NOT stem MATCHES "_(schedules|native)$")
        message(FATAL_ERROR "${source}: a test's name ends in _schedules.cpp or _native.cpp")
      endif()
      set(kind ${CMAKE_MATCH_1})
      set(test ${group}-${stem})

      set(skip "${POOLS_NO_CHECKER}")
      if(POOLS_SANITIZE AND NOT folder STREQUAL "common/checker")
        set(skip "The checker takes the place of the sanitizers.")
      endif()

      if(kind STREQUAL "schedules" AND skip)
        add_test(NAME ${test} COMMAND sh -c "echo \"$0\"; exit 77" "${skip}")
      else()
        add_executable(${test} EXCLUDE_FROM_ALL "${source}")
        set_target_properties(${test} PROPERTIES
          RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/tests")
        if(kind STREQUAL "schedules")
          target_link_libraries(${test} PRIVATE under_checker)
          target_precompile_headers(${test} REUSE_FROM checked_headers)
        else()
          target_link_libraries(${test} PRIVATE test_main)
        endif()
        add_test(NAME ${test} COMMAND ${test})
      endif()
      pools_register_test(${test} ${test} ${group} ${kind})
    endforeach()
  endforeach()
endfunction()

# Runs the lesson's program from outside, as a user would, in every variant.
function(pools_add_program_test group program)
  if(POOLS_TESTS)
    add_test(NAME ${group}-program
      COMMAND sh "${POOLS_ROOT}/common/harness/tests/end_to_end.sh" $<TARGET_FILE:${program}>
              $<$<TARGET_EXISTS:failing_new>:$<TARGET_FILE:failing_new>>)
    pools_register_test(${group}-program ${program} ${group} programs)
    if(TARGET failing_new)
      add_dependencies(tests-${group} failing_new)
      add_dependencies(tests-all failing_new)
    endif()
  endif()
endfunction()
