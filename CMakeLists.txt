cmake_minimum_required(VERSION 3.20)
project(pool_lessons VERSION 1.0.0 LANGUAGES CXX)

include(common/cmake/library.cmake)

# A project that fetches this one gets pool_lessons::pools and nothing else.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  return()
endif()

include(common/cmake/lesson.cmake)

pools_add_tests(common common/sync common/harness common/checker)
file(GLOB lessons RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS "[0-9][0-9]-*")
foreach(lesson IN LISTS lessons)
  add_subdirectory(${lesson})
endforeach()

include(common/cmake/package.cmake)
if(POOLS_BENCH)
  add_subdirectory(tools/bench)
endif()
