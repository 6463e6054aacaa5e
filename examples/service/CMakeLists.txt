cmake_minimum_required(VERSION 3.25)
project(service LANGUAGES CXX)

set(VARVE_GIT_URL "" CACHE STRING "Where to fetch varve from. Without it, an installed varve is used.")
set(VARVE_GIT_TAG main CACHE STRING "The commit to fetch")

if(VARVE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(varve GIT_REPOSITORY ${VARVE_GIT_URL} GIT_TAG ${VARVE_GIT_TAG})
  FetchContent_MakeAvailable(varve)
else()
  find_package(varve 0.1 REQUIRED)
endif()

add_executable(service main.cpp)
target_link_libraries(service PRIVATE varve::varve)
