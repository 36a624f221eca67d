/* Users' tables, names as people type them, and edits to rows. */
#include <stdlib.h>
#include <string.h>

#include "arch/table.h"
#include "common/scratch.h"
#include "support/json.h"
#include "support/memory.h"

#define WAVECHECK BUILT_PROGRAM("wavecheck")

static const char site_table[] =
    "{\n"
    "  \"version\": 1,\n"
    "  \"capabilities\": {\"HasFan\": {\"meaning\": \"gekühlt\"},\n"
    "                   \"Chill\": {\"meaning\": \"degrees\", \"range\": [-9, 9]}},\n"
    "  \"targets\": {\n"
    "    \"small\": {\"base\": \"gfx950-nöswap\", \"capabilities\": {\"MaxLdsSize\": 1024}},\n"
    "    \"gfx950-nöswap\": {\"base\": \"MI355X\", \"aliases\": [\"Rack 7\"], \"description\": \"试验\",\n"
    "                      \"capabilities\": {\"HasPermLanes16\": false, \"HasFan\": true, \"Chill\": 0}},\n"
    "    \"gfx1036\": {\"base\": \"gfx1030\", \"processor\": \"gfx1036\"},\n"
    "    \"bare\": {\"comment\": \"nothing at all\"}\n"
    "  }\n"
    "}\n";

static void reset_table(void *unused) {
    (void)unused;
    wc_arch_table_reset();
}

static bool parse(const char *text, wc_error *error) {
    wc_defer(reset_table, NULL);
    return wc_arch_table_parse("site.json", text, strlen(text), error);
}

static const wc_arch *find(const char *name) {
    wc_error error;
    const wc_arch *arch;
    REQUIRE_OK(arch = wc_arch_find(name, &error), error);
    return arch;
}

static void free_row(void *arch) {
    wc_arch_free(arch);
}

static wc_arch *owned(wc_arch *arch) {
    wc_defer(free_row, arch);
    return arch;
}

TEST_CASE("names.as_people_type_them") {
    const char *typed = GENERATE("gfx942", "GFX942", "gfx942:sramecc+:xnack-", "MI300X", "mi-300x",
                                 " gfx942 ", "AMD Instinct MI300X", "amdgcn-amd-amdhsa--gfx942:xnack+");
    INFO("%s", typed);
    CHECK_STR_EQ(wc_arch_name(find(typed)), "gfx942");
}

TEST_CASE("names.mistakes_get_the_nearest") {
    static const struct {
        const char *typed, *message;
    } mistakes[] = {
        {"gfx905", "did you mean 'gfx9"},    {"gfx1205:xnack-", "did you mean 'gfx1201'"},
        {"MI355Y", "did you mean 'MI355X'"}, {"toaster oven", "the targets are gfx908, gfx90a"},
        {"", "unknown target ''"},           {"gfx942:xnack", "ends in + or -"},
    };
    wc_error error;
    for (size_t i = 0; i < WC_COUNT(mistakes); i++) {
        CHECK(wc_arch_find(mistakes[i].typed, &error) == NULL);
        CHECK_CONTAINS(error.message, mistakes[i].message);
    }
    CHECK(wc_capability_find("HasPermlanes32", &error) == NULL);
    CHECK_CONTAINS(error.message, "did you mean 'HasPermLanes32'");
}

TEST_CASE("tables.derive_rows") {
    const char *text = site_table;
    SECTION("as written") {
    }
    SECTION("with a byte-order mark and CRLF") {
        text = "\xef\xbb\xbf";
        for (const char *c = site_table; *c; c++)
            text = wc_sprintf("%s%s%c", text, *c == '\n' ? "\r" : "", *c);
    }
    wc_error error;
    REQUIRE_OK(parse(text, &error), error);
    CHECK_STR_EQ(wc_arch_name(find("rack7")), "gfx950-nöswap");
    CHECK_STR_EQ(wc_arch_description(find("rack7")), "试验");
    const wc_arch *small = find("small");
    CHECK_STR_EQ(wc_arch_processor(small), "gfx950");
    CHECK_EQ(wc_arch_value(small, "MaxLdsSize"), 1024);
    CHECK(wc_arch_has(small, "HasPermLanes32") && wc_arch_has(small, "HasFan"));
    CHECK_FALSE(wc_arch_has(small, "HasPermLanes16"));
    CHECK(wc_arch_has(small, "Chill") && wc_arch_value(small, "Chill") == 0);
    CHECK_STR_EQ(wc_arch_processor(find("gfx1036")), "gfx1036");
    CHECK_FALSE(wc_arch_has(find("bare"), "SupportedISA"));
    CHECK(wc_arch_has(find("gfx950"), "HasPermLanes16"));
    CHECK_FALSE(wc_arch_has(find("gfx950"), "HasFan"));
}

#define IN_FILE(text) "{\"version\": 1,\n" text "}"
#define IN_ROW(text) IN_FILE("\"targets\": {\"first\": {},\n\"x\": {\"base\": \"gfx942\",\n" text "}}")
#define IN_CAPABILITIES(text) IN_ROW("\"capabilities\": {\"HasMFMA\": true,\n" text "}")

static const struct {
    const char *name, *text, *message;
} malformed[] = {
    {"empty", "", "site.json:1: the file is empty"},
    {"utf16", "\xff\xfe{", "site.json:1: the file is UTF-16"},
    {"latin1", IN_ROW("\"description\": \"k\xfchl\""), "site.json:4: unable to decode byte 0xfc"},
    {"syntax", IN_CAPABILITIES("\"HasWMMA\" true"), "site.json:5: ':' expected"},
    {"comment", IN_FILE("// mine"), "site.json:2: JSON has no comments"},
    {"last_comma", IN_ROW("\"aliases\": [\"a\",]"), "site.json:4: JSON allows no comma"},
    {"cut_short", "{\"version\": 1,\n\"targets\": {", "site.json:2:"},
    {"array", "\n[]", "site.json:2: expected an object"},
    {"nul", IN_ROW("\"description\": \"a\\u0000\""), "site.json:4: a string holds \\u0000"},
    {"deep", IN_FILE("\"comment\": [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[["), "site.json:2: nested more than 32"},
    {"no_version", "{}", "site.json:1: \"version\" is missing"},
    {"newer", "{\"novel\": 0,\n\"version\": 2}", "site.json:2: version 2 is not supported"},
    {"key", IN_ROW("\"alias\": []"), "site.json:4: unknown key \"alias\"; did you mean \"aliases\"?"},
    {"duplicate_key", IN_CAPABILITIES("\"HasMFMA\": false"), "site.json:5: duplicate object key"},
    {"capability", IN_CAPABILITIES("\"HasWMAM\": true"),
     "site.json:5: unknown capability 'HasWMAM'; did you mean 'HasWMMA'?"},
    {"flag_as_text", IN_CAPABILITIES("\"HasWMMA\": \"no\""),
     "site.json:5: \"HasWMMA\" must be true or false"},
    {"number_as_flag", IN_CAPABILITIES("\"MaxLdsSize\": true"),
     "site.json:5: \"MaxLdsSize\" must be a whole"},
    {"range", IN_CAPABILITIES("\"MaxLdsSize\": -1"), "site.json:5: MaxLdsSize must be from 0 to"},
    {"base", IN_FILE("\"targets\": {\"x\": {\n\"base\": \"gfx1205\"}}"),
     "site.json:3: unknown target 'gfx1205'"},
    {"own_base", IN_FILE("\"targets\": {\"x\": {\"base\": \"x\"}}"), "site.json:2: 'x' derives from itself"},
    {"taken_name", IN_FILE("\"targets\": {\"x\": {},\n\"X\": {}}"), "site.json:3: 'X' already names x"},
    {"odd_alias", IN_ROW("\"aliases\": [\"a\\\\\",\n\"MI100\"]"), "site.json:4: an alias is"},
    {"alias_of_another", IN_ROW("\"aliases\": [\"a\",\n\"First\"]"),
     "site.json:5: 'First' already names first"},
    {"odd_name", IN_FILE("\"targets\": {\"a;b\": {}}"), "site.json:2: a target's name is"},
    {"processor", IN_ROW("\"processor\": \"../x\""), "site.json:4: '../x' is not a compiler's name"},
    {"processors", IN_FILE("\"processors\": {}"), "site.json:2: unknown key \"processors\""},
    {"after_declarations",
     IN_FILE("\"capabilities\": {\"New\": {\"meaning\": \"\"}, \"MaxLdsSize\": {\"meaning\": "
             "\"\"},\n\"Last\": {}}"),
     "site.json:3: \"meaning\" is missing"},
};

TEST_CASE("tables.a_malformed_file_gets_its_line_and_adds_nothing") {
    const size_t rows = wc_arch_count(), capabilities = wc_capability_count();
    for (size_t i = 0; i < WC_COUNT(malformed); i++) {
        INFO("%s", malformed[i].name);
        wc_error error = {""};
        CHECK_FALSE(parse(malformed[i].text, &error));
        CHECK_CONTAINS(error.message, malformed[i].message);
        CHECK_EQ(wc_arch_count(), rows);
        CHECK_EQ(wc_capability_count(), capabilities);
    }
    CHECK(wc_capability_find("New", NULL) == NULL);
    CHECK(wc_capability_find("MaxLdsSize", NULL)->is_number);
}

TEST_CASE("tables.a_users_row_wins_over_a_built_in_one") {
    const size_t rows = wc_arch_count();
    wc_error error;
    REQUIRE_OK(parse(IN_FILE("\"targets\": {"
                             "\"rack\": {\"base\": \"gfx1101\"},"
                             "\"gfx1101\": {\"base\": \"gfx1100\", \"processor\": \"gfx1101\", \"aliases\": "
                             "[\"RX 7800 XT\"],"
                             "              \"capabilities\": {\"MaxLdsSize\": 1024}},"
                             "\"gfx1200\": {\"base\": \"gfx1200\", \"capabilities\": {\"HasDpp8\": false}},"
                             "\"laptop\": {\"base\": \"gfx1100\", \"aliases\": [\"gfx1103\", \"890M\"]},"
                             "\"RX-7600\": {\"base\": \"gfx1100\"}}"),
                     &error),
               error);
    const wc_arch *mine = find("gfx1101");
    CHECK_EQ(wc_arch_value(mine, "MaxLdsSize"), 1024);
    CHECK_EQ(wc_arch_value(find("rack"), "MaxLdsSize"), 1024);
    CHECK(find("AMD Radeon RX 7800 XT") == mine);
    CHECK(find("Navi 32") == mine);
    CHECK(wc_arch_has(find("gfx1200"), "HasSplitWaitCounters") && !wc_arch_has(find("gfx1200"), "HasDpp8"));
    CHECK_STR_EQ(wc_arch_name(find("gfx1103")), "laptop");
    CHECK_STR_EQ(wc_arch_name(find("890M")), "laptop");
    CHECK_STR_EQ(wc_arch_name(find("RX 7600")), "RX-7600");
    CHECK_STR_EQ(wc_arch_name(find("gfx1150")), "gfx1150");

    CHECK_EQ(wc_arch_count(), rows + 5 - 3);
    for (size_t i = 0; i < wc_arch_count(); i++)
        CHECK(find(wc_arch_name(wc_arch_at(i))) == wc_arch_at(i));
    wc_arch_table_reset();
    CHECK_EQ(wc_arch_count(), rows);
    CHECK_EQ(wc_arch_value(find("gfx1101"), "MaxLdsSize"), 65536);
}

TEST_CASE("tables.a_users_capability_wins_over_a_built_in_one") {
    wc_error error;
    REQUIRE_OK(
        parse(IN_FILE("\"capabilities\": {\"HasMFMA\": {\"meaning\": \"units\", \"range\": [0, 8]},"
                      "\"MaxVmcnt\": {\"meaning\": \"is tuned\"},"
                      "\"IsaMajor\": {\"meaning\": \"firmware\", \"range\": [1, 5]},"
                      "\"MaxLdsSize\": {\"meaning\": \"bytes\", \"range\": [0, 2048]}},"
                      "\"targets\": {\"mine\": {\"base\": \"gfx1100\", \"capabilities\":"
                      "  {\"HasMFMA\": 4, \"MaxVmcnt\": true, \"IsaMajor\": 2, \"MaxLdsSize\": 1024}}}"),
              &error),
        error);
    CHECK_EQ(wc_arch_value(find("mine"), "HasMFMA"), 4);
    CHECK_EQ(wc_arch_value(find("mine"), "MaxVmcnt"), 1);
    CHECK_EQ(wc_arch_value(find("mine"), "IsaMajor"), 2);
    CHECK_EQ(wc_arch_value(find("gfx942"), "MaxVmcnt"), 63);
    CHECK_FALSE(parse(IN_FILE("\"capabilities\": {\"HasMFMA\": {\"meaning\": \"\"}}"), &error));
    CHECK_CONTAINS(error.message, "HasMFMA is already declared, as a number");

    /* The emulator gets a user's value only where the built-in declaration allows it. */
    char *text = wc_arch_to_text(find("mine"));
    wc_defer(free, text);
    wc_arch_table_reset();
    const wc_arch *emulated;
    REQUIRE_OK(emulated = owned(wc_arch_from_text(text, &error)), error);
    CHECK_FALSE(wc_arch_has(emulated, "HasMFMA"));
    CHECK_EQ(wc_arch_value(emulated, "MaxVmcnt"), 63);
    CHECK_EQ(wc_arch_value(emulated, "IsaMajor"), 11);
    CHECK_EQ(wc_arch_value(emulated, "MaxLdsSize"), 1024);
}

TEST_CASE("tables.limits_leave_out_the_built_in_entries") {
    wc_text text = {0};
    wc_text_printf(&text, "{\"version\": 1, \"capabilities\": {");
    for (int i = 0; i < 512; i++)
        wc_text_printf(&text, "%s\"c%d\": {\"meaning\": \"\"}", i ? "," : "", i);
    wc_text_printf(&text, "}, \"targets\": {");
    for (int i = 0; i < 1024; i++)
        wc_text_printf(&text, "%s\"r%d\": {}", i ? "," : "", i);
    wc_text_printf(&text, "}}");
    wc_defer(free, text.data);
    wc_error error;
    REQUIRE_OK(parse(text.data, &error), error);
}

TEST_CASE("tables.limits") {
    wc_error error;
    SECTION("size") {
        CHECK_FALSE(wc_arch_table_load("/dev/zero", &error));
        CHECK_CONTAINS(error.message, "larger than the limit");
    }
    SECTION("entries") {
        const bool rows = GENERATE(false, true);
        wc_text text = {0};
        wc_text_printf(&text, "{\"version\": 1, \"%s\": {", rows ? "targets" : "capabilities");
        for (int i = 0; i < 2000; i++)
            wc_text_printf(&text, "%s\"n%d\": {%s}", i ? "," : "", i, rows ? "" : "\"meaning\": \"\"");
        wc_text_printf(&text, "}}");
        CHECK_FALSE(parse(text.data, &error));
        CHECK_CONTAINS(error.message, rows ? "more than 1024 targets" : "more than 512 capabilities");
        CHECK(wc_arch_has(find("gfx942"), "HasMFMA"));
        wc_text_free(&text);
    }
}

TEST_CASE("rows.edits") {
    wc_error error;
    wc_arch *arch = owned(wc_arch_copy(find("gfx942")));
    REQUIRE_OK(wc_arch_add_setting(arch, "HasWMMA", &error), error);
    REQUIRE_OK(wc_arch_add_setting(arch, "MaxLdsSize=0x100", &error), error);
    REQUIRE_OK(wc_arch_remove(arch, "MaxVmcnt", &error), error);
    CHECK_EQ(wc_arch_value(arch, "HasWMMA"), 1);
    CHECK_EQ(wc_arch_value(arch, "MaxLdsSize"), 256);
    CHECK_EQ(wc_arch_value(arch, "MaxVmcnt"), 0);
    CHECK_EQ(wc_arch_value(find("gfx942"), "MaxVmcnt"), 63);

    static const char *const refused[][2] = {{"MaxLdsSize", "write MaxLdsSize=N"},
                                             {"MaxLdsSize=64k", "needs a whole number"},
                                             {"MaxLdsSize=-1", "must be from 0"},
                                             {"HasMFMA=2", "is a flag"},
                                             {"HasMFAM=1", "did you mean 'HasMFMA'"}};
    for (size_t i = 0; i < WC_COUNT(refused); i++) {
        CHECK_FALSE(wc_arch_add_setting(arch, refused[i][0], &error));
        CHECK_CONTAINS(error.message, refused[i][1]);
    }
}

TEST_CASE("rows.cross_to_a_table_that_lacks_the_users_file") {
    wc_error error;
    REQUIRE_OK(parse(site_table, &error), error);
    char *text = wc_arch_to_text(find("small"));
    wc_defer(free, text);
    wc_arch_table_reset();
    const wc_arch *arch;
    REQUIRE_OK(arch = owned(wc_arch_from_text(text, &error)), error);
    CHECK_STR_EQ(wc_arch_name(arch), "small");
    CHECK_STR_EQ(wc_arch_processor(arch), "gfx950");
    CHECK_EQ(wc_arch_value(arch, "MaxLdsSize"), 1024);
    CHECK(wc_arch_has(arch, "HasPermLanes32") && !wc_arch_has(arch, "HasPermLanes16"));
    CHECK(wc_arch_from_text("gfx942", &error) == NULL);
}

TEST_CASE("json.any_bytes_become_a_string") {
    json_t *string = wc_json_from_bytes("é\0\xff\xed\xa0\x80\xc0\xaf😀\xe2\x82", 15);
    CHECK_STR_EQ(json_string_value(string), "é\\x00\\xFF\\xED\\xA0\\x80\\xC0\\xAF😀\\xE2\\x82");
    json_decref(string);
}

TEST_CASE("archs.prints_the_tables") {
    enter_scratch_folder();
    write_file("site.json", site_table);
    const char *all = RUN_EXPECTING(0, WAVECHECK, "archs").output;
    for (size_t i = 0; i < wc_capability_count(); i++)
        CHECK_CONTAINS(all, wc_sprintf("\n%s ", wc_capability_at(i)->name));
    CHECK_CONTAINS(all, "CDNA 3: MI300");
    const char *one = RUN_EXPECTING(0, WAVECHECK, "archs", "small", "--arch-table=site.json").output;
    CHECK_CONTAINS(one, "(runs as gfx950)");
    CHECK_CONTAINS(one, " 1024  bytes of LDS");
    CHECK_CONTAINS(one, " yes  gekühlt");
    CHECK_STR_EQ(RUN_EXPECTING(0, WAVECHECK, "archs", "--names", "mi250x", "H100").output, "gfx90a\nsm_90\n");
    CHECK_CONTAINS(RUN_EXPECTING(0, WAVECHECK, "archs", "--json", "gfx950").output, "\"MaxLdsSize\": 163840");
    CHECK_CONTAINS(
        RUN_EXPECTING(0, "env", "WAVECHECK_ARCH_TABLE=site.json", WAVECHECK, "archs", "--names").output,
        "\nsmall\n");
}

TEST_CASE("command.refuses_what_it_does_not_understand") {
    static const char *const refused[][4] = {
        {"unknown command 'arch'; did you mean 'archs'?", "arch"},
        {"unknown option --jsno", "archs", "--jsno"},
        {"--json takes no value", "archs", "--json=1"},
        {"--arch-table needs a value", "archs", "--arch-table"},
        {"cannot open /absent.json", "archs", "--arch-table", "/absent.json"},
        {"unknown target '--json'", "archs", "--", "--json"},
        {"--limit needs a whole number", "report", "--limit", "-3"},
    };
    for (size_t i = 0; i < WC_COUNT(refused); i++)
        CHECK_CONTAINS(RUN_EXPECTING(2, WAVECHECK, refused[i][1], refused[i][2], refused[i][3]).errors,
                       refused[i][0]);
    CHECK_CONTAINS(RUN_EXPECTING(0, WAVECHECK, "archs", "--help").output, "--arch-table FILE");
    CHECK_CONTAINS(RUN_EXPECTING(2, "sh", "-c", "\"$0\" archs >/dev/full", WAVECHECK).errors,
                   "cannot write the output");
}
