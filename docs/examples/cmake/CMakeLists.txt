cmake_minimum_required(VERSION 3.20)
project(digits C)

find_program(TOSAKA_EXECUTABLE tosaka REQUIRED)
execute_process(COMMAND ${TOSAKA_EXECUTABLE} cmake OUTPUT_VARIABLE tosaka_cmake OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
include(${tosaka_cmake})

add_executable(app main.c)
tosaka_add_model(app MODEL ../digits/model.mlir NAME digits)

target_include_directories(app PRIVATE ../bare-metal)
if(CMAKE_CROSSCOMPILING)
  target_sources(app PRIVATE ../bare-metal/start.c)
  target_link_options(app PRIVATE -nostartfiles -T ${CMAKE_CURRENT_SOURCE_DIR}/../bare-metal/link.ld)
else()
  target_sources(app PRIVATE host.c)
endif()
