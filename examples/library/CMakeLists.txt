cmake_minimum_required(VERSION 3.25)
project(gate LANGUAGES CXX)

find_package(cordon 0.2 REQUIRED)

add_executable(gate gate.cc)
target_link_libraries(gate PRIVATE cordon::paths cordon::policy cordon::journal)
