/* The installed conformance suite, on machines unlike the one that built it. */
#include "workspace.h"

#define SUITE "prefix/bin/wavecheck-unit", "--arch", BUILT_ARCH, "--device", "emulator"

TEST_CASE("conformance.lists_undefined_behaviour_for_any_compiler") {
    enter_workspace();
    install_and_move();
    SUCCEEDS("sh", "-c",
             "sed -i 's/\"compiler\": \"[0-9]*/\"compiler\": \"19/' "
             "prefix/share/wavecheck/kernels/*/toolchain.json");
    SUCCEEDS(SUITE, "cg.coalesced_tile.*,cg.reported.leader_broadcast.*");
}

TEST_CASE("conformance.starts_no_tool_for_what_it_has_seen") {
    const char *workspace = enter_workspace();
    install_and_move();
    static const char *const tools[] = {"clang", "ld.lld", "llvm-objdump"};
    for (size_t i = 0; i < sizeof tools / sizeof *tools; i++) {
        write_file(tools[i], wc_sprintf("#!/bin/sh\necho %s >>starts\nexec '%s' \"$@\"\n", tools[i],
                                        require_llvm_tool(tools[i])));
        SUCCEEDS("chmod", "+x", tools[i]);
    }
    set_variable("WAVECHECK_LLVM_BIN", workspace);
    set_variable("WAVECHECK_CACHE", "cache");
    SUCCEEDS(SUITE, "waitcnt.loads");
    const char *first = read_file("starts");
    CHECK_CONTAINS(first, "clang\nld.lld\nllvm-objdump\n");
    SUCCEEDS(SUITE, "waitcnt.loads");
    CHECK_STR_EQ(read_file("starts"), first);
}
