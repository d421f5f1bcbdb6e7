cmake_minimum_required(VERSION 3.20)
project(05-batch-results LANGUAGES CXX)

include(../common/cmake/lesson.cmake)
pools_add_lesson()
