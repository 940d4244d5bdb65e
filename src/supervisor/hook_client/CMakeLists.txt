# The client has no C library, so none of the options that rest on one: sanitizers, stack guards and
# checked containers. It is optimised in every build, since only that leaves no call to the library.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" COMPILE_DEFINITIONS "" LINK_OPTIONS "")
set(CMAKE_CXX_FLAGS "")
set(CMAKE_EXE_LINKER_FLAGS "")
add_executable(hook_client main.cc)
target_compile_options(hook_client PRIVATE ${CORDON_WARNINGS} -O2 -fno-builtin -fno-exceptions -fno-pie
                       -fno-stack-protector -fno-asynchronous-unwind-tables)
# RELRO takes a dynamic loader to apply it, and on arm64 it pads the file to 64 KiB.
target_link_options(hook_client PRIVATE -nostdlib -static -no-pie -s
                    LINKER:-z,noseparate-code,-z,norelro,-z,noexecstack,--build-id=none)
