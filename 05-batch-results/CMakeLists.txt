cmake_minimum_required(VERSION 3.20)
project(05-batch-results LANGUAGES CXX)

include(../common/cmake/lesson.cmake)
pools_add_lesson()

add_executable(cksum-example cksum.cpp)
target_link_libraries(cksum-example PRIVATE pool_lessons::pools)
set_target_properties(cksum-example PROPERTIES
  OUTPUT_NAME cksum RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/examples")
if(POOLS_TESTS AND NOT WIN32)
  add_test(NAME 05-cksum COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/tests/cksum.sh"
    $<TARGET_FILE:cksum-example> "${CMAKE_CURRENT_SOURCE_DIR}")
  pools_register_test(05-cksum cksum-example 05 programs)
endif()
