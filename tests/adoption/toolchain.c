/* What the CMake functions make of HIP sources and of HIP's headers. */
#include <string.h>

#include "workspace.h"

TEST_CASE("hip.a_suite_of_hip_sources_alone_links_and_has_half_floats") {
    enter_project();
    edit_file("source/CMakeLists.txt", "project(adopter C)", "project(adopter C CXX)");
    SUCCEEDS(CONFIGURE_COMMAND, "-DSUITE=halves.hip", "-DWAVECHECK_ARCHS=gfx942");
    SUCCEEDS(BUILD_COMMAND);
    CHECK_CONTAINS(SUCCEEDS(CTEST_COMMAND), "Passed");
}

TEST_CASE("hip.kernels_have_line_tables_and_the_same_code") {
    enter_project();
    write_file("source/store.s", "\ts_nop 0\n\ts_endpgm\n");
    write_file("source/CMakeLists.txt",
               wc_sprintf("%s"
                          "wavecheck_add_kernels(suite SOURCES store.hip NAME bare OPTIONS -g0)\n"
                          "wavecheck_add_kernels(suite SOURCES store.s NAME by_hand)\n",
                          read_file("source/CMakeLists.txt")));
    SUCCEEDS(CONFIGURE_COMMAND, "-DSUITE=labels.c", "-DARGUMENTS=KERNELS;store.hip",
             "-DWAVECHECK_ARCHS=gfx942");
    SUCCEEDS(BUILD_COMMAND);
#define KERNEL(name) "build/share/wavecheck/kernels/gfx942/" name ".co"
    const char *objdump = require_llvm_tool("llvm-objdump");
    CHECK_CONTAINS(SUCCEEDS(objdump, "-dl", KERNEL("store")), "source/store.hip:6\n");
    CHECK_CONTAINS(SUCCEEDS(objdump, "-dl", KERNEL("by_hand")), "store.s:2\n");
    CHECK(strstr(SUCCEEDS(objdump, "-dl", KERNEL("bare")), "store.hip") == NULL);

    const char *objcopy = require_llvm_tool("llvm-objcopy");
    SUCCEEDS(objcopy, "-Obinary", "-j.text", KERNEL("store"), "with");
    SUCCEEDS(objcopy, "-Obinary", "-j.text", KERNEL("bare"), "without");
    SUCCEEDS("cmp", "with", "without");
}

TEST_CASE("hip.chosen_headers_are_never_mixed_with_the_installed_ones") {
    enter_project();
    SUCCEEDS("sh", "-c",
             "mkdir headers && for root in /usr \"${ROCM_PATH:-/opt/rocm}\"; do "
             "[ ! -d \"$root/include/hip\" ] || cp -RL \"$root/include/hip\" headers; done && "
             "rm headers/hip/hip_cooperative_groups.h");
    const char *headers = "-DWAVECHECK_HIP_INCLUDE=headers";
    SUCCEEDS(CONFIGURE_COMMAND, "-DSUITE=labels.c", "-DARGUMENTS=KERNELS;store.hip",
             "-DWAVECHECK_ARCHS=gfx942", headers);
    SUCCEEDS(BUILD_COMMAND);
    write_file("source/constant.h", "#include <hip/hip_cooperative_groups.h>\n#define CONSTANT 7\n");
    CHECK_CONTAINS(FAILS(BUILD_COMMAND), "WAVECHECK_HIP_INCLUDE has no hip/hip_cooperative_groups.h");
}
