# Somebody else's project, which takes a pool from this one: by find_package or, if POOLS_GIT_URL is
# set, by FetchContent. `make test-package` builds it outside the checkout.
cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES CXX)

if(POOLS_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(pool_lessons GIT_REPOSITORY "${POOLS_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(pool_lessons)
else()
  find_package(pool_lessons 1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE pool_lessons::pools)
