/* The three libraries, as the dynamic linker sees them, and where their ABIs differ. */
#include <string.h>

#include "library.h"
#include "support/text.h"

WC_SUITE_OPTION(other_runtime, "--hip-library", "FILE",
                "AMD's libamdhip64 to compare with, if not the installed one");

/* Lines of "name@@version". */
static char *exports_of(const char *path) {
    return wc_sprintf(
        "%s", RUN_EXPECTING(0, "nm", "--dynamic", "--defined-only", "--format=just-symbols", path).output);
}

static bool is_for_tools(const char *name) {
    static const char *const parts[] = {"amd_dbgapi", "ActivityCallback", "ApiCallback", "TracerCallback",
                                        "hipApiName", "hipGetCmdName",    "__hipGetPCH", "hip_impl"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (strstr(name, parts[i]))
            return true;
    return false;
}

TEST_CASE("exports.cover AMD's own library") {
    const char *theirs = other_runtime ? other_runtime : INSTALLED_RUNTIME;
    const char *soname = strstr(RUN_EXPECTING(0, "readelf", "--dynamic", theirs).output, "[libamdhip64.so.");
    REQUIRE(soname != NULL);
    const char *ours = wc_sprintf("\n%s", exports_of(library_path(soname[strlen("[libamdhip64.so.")] - '0')));
    char *rest = NULL;
    for (char *name = strtok_r(exports_of(theirs), "\n", &rest); name; name = strtok_r(NULL, "\n", &rest)) {
        INFO("%s", name);
        if (strstr(name, "@@") && !is_for_tools(name))
            CHECK(strstr(ours, wc_sprintf("\n%s\n", name)) != NULL);
    }
}

TEST_CASE("exports.are HIP's and the extension table alone") {
    char *rest = NULL;
    for (char *name = strtok_r(exports_of(library_path(GENERATE(5, 6, 7))), "\n", &rest); name;
         name = strtok_r(NULL, "\n", &rest)) {
        INFO("%s", name);
        const bool is_version = !strchr(name, '@');
        CHECK(is_version || strstr(name, "@@hip_") || strcmp(name, WC_EMULATOR_SYMBOL "@@wavecheck") == 0);
    }
}

#define CALL(library, version, name, parameters, ...) \
    ((int(*) parameters)dlvsym(library, name, version))(__VA_ARGS__)

TEST_CASE("exports.each library behaves as its version does") {
    enum { INVALID_VALUE = 1, INVALID_DEVICE = 101 };
    const int major = GENERATE(5, 6, 7);
    void *library = open_emulator(major, "MI300X");
    const wc_emulator_extension *emulator = dlsym(library, WC_EMULATOR_SYMBOL);
    CHECK_STR_EQ(emulator->arch_name(), "gfx942");

    int version = 0;
    CHECK_EQ(CALL(library, "hip_4.2", "hipRuntimeGetVersion", (int *), &version), 0);
    CHECK_EQ(version / 10000000, major);
    CHECK_EQ(dlvsym(library, "hipGetDevicePropertiesR0600", "hip_6.0") != NULL, major >= 6);
    CHECK_EQ(dlvsym(library, "hipModuleGetFunctionCount", "hip_7.1") != NULL, major >= 7);

    CHECK_EQ(CALL(library, "hip_4.2", "hipSetDevice", (int), 1), INVALID_DEVICE);
    CHECK_CONTAINS(emulator->last_error(), "there is no device 1");
    CHECK_EQ(CALL(library, "hip_4.2", "hipSetDevice", (int), 0), 0);
    CHECK_EQ(CALL(library, "hip_4.2", "hipGetLastError", (void)), major >= 7 ? INVALID_DEVICE : 0);
    CHECK_EQ(CALL(library, "hip_4.2", "hipGetLastError", (void)), 0);

    void *attributes[4];
    CHECK_EQ(
        CALL(library, "hip_4.2", "hipPointerGetAttributes", (void *, void *), (void *)attributes, &version),
        major >= 6 ? 0 : INVALID_VALUE);
}

TEST_CASE("exports.are found by name") {
    enum { INVALID_VALUE = 1, NOT_FOUND = 1 };
    void *library = open_emulator(GENERATE(6, 7), "gfx942"), *function = NULL;
    const wc_emulator_extension *emulator = dlsym(library, WC_EMULATOR_SYMBOL);
    REQUIRE(emulator->configure(&(wc_emulator_settings){.version = 1, .arch = "gfx942"}, NULL));
    int result = -1;
#define FIND(name, version)                                                                            \
    CALL(library, "hip_6.1", "hipGetProcAddress", (const char *, void **, int, uint64_t, int *), name, \
         &function, version, 0, &result)
    CHECK(FIND("hipGetDeviceProperties", 60300000) == 0 && result == 0);
    CHECK(function == dlsym(library, "hipGetDevicePropertiesR0600"));
    CHECK(FIND("hipGetDeviceProperties", 500) == 0 && function == dlsym(library, "hipGetDeviceProperties"));
    CHECK(FIND("hipAbsent", 600) == INVALID_VALUE && result == NOT_FOUND);

    /* A caller of version 1 has no room for the count of failed calls. */
    wc_emulator_counts counts = {.failed_calls = UINT64_MAX};
    emulator->counts(&counts);
    CHECK_EQ(counts.failed_calls, UINT64_MAX);
    REQUIRE(emulator->configure(&(wc_emulator_settings){.version = 2}, NULL));
    emulator->counts(&counts);
    CHECK(counts.failed_calls > 0 && counts.failed_calls < UINT64_MAX);
}
