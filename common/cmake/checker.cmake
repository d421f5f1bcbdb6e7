# The checker's library, and `under_checker`, which a test links to in order to run under it.

set(checker_dir "${POOLS_ROOT}/common/checker")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${checker_dir}/flags.txt")
foreach(use IN ITEMS compile compile-cxx compile-if-known link compile-checker link-checker)
  file(STRINGS "${checker_dir}/flags.txt" line REGEX "^${use}: ")
  string(REPLACE "${use}: " "" line "${line}")
  separate_arguments(${use}_flags UNIX_COMMAND "${line}")
endforeach()

include(CheckCXXCompilerFlag)
foreach(flag IN LISTS compile-if-known_flags)
  string(REPLACE "-Wno-" "-W" probe "${flag}")  # g++ takes any -Wno- without a word.
  string(MAKE_C_IDENTIFIER "POOLS_KNOWS${probe}" known)
  check_cxx_compiler_flag("-Werror ${probe}" ${known})
  if(${known})
    list(APPEND compile_flags ${flag})
  endif()
endforeach()

# Each folder is compiled as one file, which reads the standard headers once.
file(GLOB sources CONFIGURE_DEPENDS "${checker_dir}/*/*.cpp")
list(FILTER sources EXCLUDE REGEX "/front/program.cpp$|/checker/tests/[^/]*$")
foreach(source IN LISTS sources)
  get_filename_component(folder "${source}" DIRECTORY)
  get_filename_component(folder "${folder}" NAME)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${folder})
endforeach()

add_library(checker SHARED EXCLUDE_FROM_ALL ${sources})
set_target_properties(checker PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_include_directories(checker SYSTEM PRIVATE "${doctest_include}")
target_link_libraries(checker PRIVATE pool_lessons::pools ${link-checker_flags})
target_compile_options(checker PRIVATE ${compile-checker_flags})

if(POOLS_SANITIZE)
  target_sources(checker PRIVATE "${POOLS_ROOT}/common/testing/main.cpp")
else()
  target_sources(checker PRIVATE $<TARGET_OBJECTS:test_main>)
endif()

add_library(under_checker INTERFACE)
target_link_libraries(under_checker INTERFACE pool_lessons::pools checker ${link_flags})
target_include_directories(under_checker SYSTEM INTERFACE "${doctest_include}")
target_compile_options(under_checker INTERFACE -UNDEBUG -fno-sanitize=all ${compile_flags}
  ${compile-cxx_flags})
if(POOLS_SANITIZE MATCHES "undefined")  # In this form UBSan needs no runtime of its own.
  target_compile_options(under_checker INTERFACE
    -fsanitize=undefined -fsanitize-undefined-trap-on-error)
endif()

# Every test under the checker reads these headers, so they are compiled once.
file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/empty.cpp" CONTENT "")
add_library(checked_headers OBJECT EXCLUDE_FROM_ALL "${CMAKE_BINARY_DIR}/empty.cpp")
target_link_libraries(checked_headers PRIVATE under_checker)
target_precompile_headers(checked_headers PRIVATE <doctest/doctest.h> <algorithm> <atomic> <chrono>
  <condition_variable> <functional> <future> <list> <memory> <ostream> <thread> <vector>)
