cmake_minimum_required(VERSION 3.20)
project(02-semaphore LANGUAGES CXX)

include(../common/cmake/lesson.cmake)
pools_add_lesson()
