#include "cli/option_table.h"

#include "arch/emulator_extension.h"

wc_options wc_current_options = {
    .program = "wavecheck", .seed = 1, .shard_count = 1, .min_duration = -1, .output_limit = 65536};

static bool without_effect;

#define OPTION(name, argument_text, kind, member, help_text)                                    \
    .flag = (name), .argument = (argument_text), .help = (help_text), .type = WC_OPTION_##kind, \
    .value = &wc_current_options.member
#define HEADING(text) .help = (text), .type = WC_OPTION_HEADING

const wc_option wc_option_table[] = {
    {HEADING("Choosing cases")},
    {OPTION("--input-file", "FILE", LIST, input_files, "run the cases named in FILE, one a line"),
     .letter = 'f'},
    {OPTION("--section", "NAME", LIST, sections, "run this section; repeat it to go deeper"), .letter = 'c',
     .affects_case = true},
    {OPTION("--filenames-as-tags", NULL, FLAG, filenames_as_tags, "tag each case [#FILE]"), .letter = '#'},
    {OPTION("--order", "decl|lex|rand", CHOICE, order, "the order of cases (decl)")},
    {OPTION("--shard-count", "N", NUMBER, shard_count, "split the cases into N shards")},
    {OPTION("--shard-index", "N", NUMBER, shard_index, "run this shard, counted from 0")},

    {HEADING("Instead of running")},
    {OPTION("--list-tests", NULL, FLAG, list_tests, "list the chosen cases"), .letter = 'l'},
    {OPTION("--list-tags", NULL, FLAG, list_tags, "list their tags")},
    {OPTION("--list-reporters", NULL, FLAG, list_reporters, "list the reporters")},
    {OPTION("--list-ctest", NULL, FLAG, list_ctest, NULL)},
    {OPTION("--version", NULL, FLAG, version, "print wavecheck's version")},
    {OPTION("--help", NULL, FLAG, help, "print this"), .letter = 'h'},

    {HEADING("Target and device")},
    {OPTION("--arch", "TARGET", TEXT, arch, "a row of `wavecheck archs`, such as gfx942 or MI300X"),
     .variable = "WAVECHECK_ARCH", .affects_case = true},
    {OPTION("--arch-table", "FILE", LIST, arch_tables, "add the rows and capabilities in FILE"),
     .variable = "WAVECHECK_ARCH_TABLE", .affects_case = true},
    {OPTION("--cap", "NAME[=N]", LIST, caps, "give the target a capability"), .affects_case = true},
    {OPTION("--no-cap", "NAME", LIST, no_caps, "take a capability from the target"), .affects_case = true},
    {OPTION("--dry-run", NULL, FLAG, dry_run, "say what would run or skip, and why; opens no device")},
    {OPTION("--device", "auto|hardware|emulator", CHOICE, device, "where kernels run (auto)"),
     .variable = "WAVECHECK_DEVICE", .affects_case = true},
    {OPTION("--checks", "all|none", CHOICE, checks, "the emulator's checks (all)"),
     .variable = WC_ENVIRONMENT_CHECKS, .affects_case = true},
    {OPTION("--threads", "N", NUMBER, threads, "the emulator's threads"), .affects_case = true},
    {OPTION("--save-kernels", "DIR", TEXT, save_kernels, "keep each generated kernel as .s and .co"),
     .affects_case = true},

    {HEADING("Running")},
    {OPTION("--rng-seed", "N|time|random-device", SEED, seed, "seeds data, order and the emulator (1)"),
     .variable = "WAVECHECK_SEED"},
    {OPTION("--tier", "quick|nightly", CHOICE, tier, "nightly asks for large sizes and sweeps (quick)"),
     .variable = "WAVECHECK_TIER", .affects_case = true},
    {OPTION("--timeout", "SECONDS", SECONDS, timeout, "the longest that one case may take"),
     .variable = "WAVECHECK_TIMEOUT", .affects_case = true},
    {OPTION("--abort", NULL, ONE, abort_after, "stop at the first failed check"), .letter = 'a',
     .affects_case = true},
    {OPTION("--abortx", "N", NUMBER, abort_after, "stop after N failed checks"), .letter = 'x',
     .affects_case = true},
    {OPTION("--warn", "NoAssertions|UnmatchedTestSpec", WARNING, specs_must_match,
            "fail on an empty section, or an unmatched spec"),
     .letter = 'w', .affects_case = true},
    {OPTION("--allow-running-no-tests", NULL, FLAG, allow_running_no_tests,
            "exit 0 if nothing ran or all skipped")},
    {OPTION("--known-failures", "FILE", LIST, known_failures, "expect the failures listed in FILE"),
     .variable = "WAVECHECK_KNOWN_FAILURES", .affects_case = true},
    {OPTION("--no-known-failures", NULL, FLAG, no_known_failures,
            "ignore the list that comes with wavecheck"),
     .affects_case = true},

    {HEADING("Long runs")},
    {OPTION("--isolate", NULL, FLAG, isolate, "a process for each case, even under a debugger")},
    {OPTION("--no-isolate", NULL, FLAG, no_isolate, "run every case in this process")},
    {OPTION("--journal", "PATH", TEXT, journal, "write each result to a journal as it comes"),
     .variable = "WAVECHECK_JOURNAL"},
    {OPTION("--resume", NULL, FLAG, resume, "run only the cases that the journal lacks")},
    {OPTION("--reruns", "N", NUMBER, reruns, "try a failed case up to N more times"),
     .variable = "WAVECHECK_RERUNS"},
    {OPTION("--output-limit", "BYTES", NUMBER, output_limit, "how much of a case's output to keep (65536)")},
    {OPTION("--child", "TEXT", TEXT, child, NULL)},

    {HEADING("Reports")},
    {OPTION("--reporter", "NAME[::out=FILE]", LIST, reporters, "see --list-reporters; may be repeated"),
     .letter = 'r'},
    {OPTION("--out", "FILE", TEXT, out, "where a reporter without a file of its own writes"), .letter = 'o'},
    {OPTION("--name", "NAME", TEXT, name, "the suite's name in reports"), .letter = 'n'},
    {OPTION("--success", NULL, FLAG, success, "show passed checks too"), .letter = 's', .affects_case = true},
    {OPTION("--verbosity", "normal|quiet|high", CHOICE, verbosity, "detail; high names each case as it ends"),
     .letter = 'v'},
    {OPTION("--durations", "yes|no", CHOICE, durations, "show how long each case took"), .letter = 'd',
     .first_choice = WC_DURATIONS_YES},
    {OPTION("--min-duration", "SECONDS", SECONDS, min_duration, "show durations of at least this"),
     .letter = 'D'},
    {OPTION("--colour-mode", "default|ansi|none", CHOICE, colour,
            "default is ansi on a terminal without NO_COLOR")},

    /* Scripts written for Catch2 pass these. There are no benchmarks, and control characters always show. */
    {.flag = "--skip-benchmarks", .type = WC_OPTION_FLAG, .value = &without_effect},
    {.flag = "--invisibles", .type = WC_OPTION_FLAG, .value = &without_effect, .letter = 'i'},
};

const size_t wc_option_count = WC_COUNT(wc_option_table);
