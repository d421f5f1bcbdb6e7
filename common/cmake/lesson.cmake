# How this project builds its own programs. Included from the top, or by a lesson built alone.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/library.cmake")

option(POOLS_TESTS "Build the tests, which need doctest" OFF)
option(POOLS_BENCH "Build the benchmark's programs" OFF)
option(POOLS_WERROR "Treat compiler warnings as errors" OFF)
set(POOLS_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as thread or address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug or RelWithDebInfo" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)
if(POOLS_WERROR)
  add_compile_options(-Werror)
endif()
if(POOLS_SANITIZE)
  # Without no-sanitize-recover, UBSan would print its report and exit with 0.
  add_compile_options(-fsanitize=${POOLS_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${POOLS_SANITIZE})
endif()

include("${CMAKE_CURRENT_LIST_DIR}/tests.cmake")

# Builds the calling folder's main.cpp as bin/<folder name>, and its tests/ if tests are on.
function(pools_add_lesson)
  get_filename_component(name "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
  add_executable(${name} main.cpp)
  target_link_libraries(${name} PRIVATE pool_lessons::pools)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")

  string(SUBSTRING ${name} 0 2 number)
  pools_add_tests(${number} ${name})
  pools_add_program_test(${number} ${name})
endfunction()
