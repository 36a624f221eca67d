/* wavecheck for a GoogleTest suite, from GoogleTest 1.10 on. Include it in one file or in many, and link with
 * wavecheck::gtest. On the emulator, each finding then fails the test that caused it.
 *
 *     #include <wavecheck/gtest.h>
 *
 *     TEST(Gemm, UsesMatrixCores) {
 *         REQUIRE_ARCH_CAP(HasMFMA); // GTEST_SKIP() on a target without it
 *         ...
 *     }
 *
 *     wavecheck exec --arch gfx942 -- ./tests
 *
 * The other gates are REQUIRE_ANY_OF_ARCH_CAP, REQUIRE_NOT_ARCH_CAP, REQUIRE_ARCH_CAP_AT_LEAST and
 * REQUIRE_ARCH_CAP_EQ. Like GTEST_SKIP(), each returns from the function that it stands in. */
#ifndef WAVECHECK_GTEST_H
#define WAVECHECK_GTEST_H

#include <gtest/gtest.h>
#include <wavecheck/detail/adapter.hpp>

#include <algorithm>

#define WC_ADAPTER_LEAVE(verdict, message)                            \
    if ((verdict) == WC_GATE_SHUT)                                    \
        GTEST_SKIP() << (message);                                    \
    wc_adapter_report_failure(__FILE__, __LINE__, "misuse", message); \
    const ::wc_adapter::relay wc_relay;                               \
    GTEST_FAIL() << (message)

namespace wc_adapter {

inline std::string name_of(const testing::TestInfo &test) {
    return std::string(test.test_suite_name()) + "." + test.name();
}

class gtest_listener : public testing::EmptyTestEventListener {
    /* Those of TearDownTestSuite. Before version 1.15, the XML has no place for a suite's own failures. */
    std::vector<finding> for_xml;

    static void fail(const char *file, int line, const finding &found) {
        const relay reported;
        ADD_FAILURE_AT(file, line) << found.message;
    }

    /* Fails whatever is running: a test, a suite or the program. */
    static std::vector<finding> collect(const std::string &when, const char *file = nullptr, int line = -1) {
        wc_adapter_settle();
        std::vector<finding> findings = take_findings();
        for (finding &found : findings) {
            found.message += when.empty() ? "" : "\n  (" + when + ")";
            wc_adapter_report_finding(found.kind.c_str(), found.message.c_str());
        }
        for (const finding &found : findings)
            fail(file, line, found);
        return findings;
    }

    /* `wavecheck suite` has a report of its own. Only the last listener can remove one and have none skipped.
     */
    void OnTestProgramStart(const testing::UnitTest &) override {
        testing::TestEventListeners &listeners = testing::UnitTest::GetInstance()->listeners();
        if (wc_adapter_must_report())
            delete listeners.Release(listeners.default_result_printer());
    }

    void OnEnvironmentsSetUpEnd(const testing::UnitTest &) override {
        collect("before the first test suite");
    }

    /* No event lies between SetUpTestSuite and the suite's first test, which therefore answers for it. */
    void OnTestStart(const testing::TestInfo &test) override {
        wc_adapter_report_begin(name_of(test).c_str());
        collect("before the test began, as in SetUpTestSuite", test.file(), test.line());
    }

    void OnTestPartResult(const testing::TestPartResult &part) override {
        if (part.skipped())
            wc_adapter_report_skip(part.message());
        else if (part.failed() && !relay::is_active())
            wc_adapter_report_failure(part.file_name(), part.line_number(), "assertion", part.message());
    }

    void OnTestEnd(const testing::TestInfo &test) override {
        collect("", test.file(), test.line());
        wc_adapter_report_end(1); // GoogleTest does not count what passes
    }

    void OnTestSuiteEnd(const testing::TestSuite &suite) override {
        const std::vector<finding> findings = collect(std::string("in TearDownTestSuite of ") + suite.name());
        for_xml.insert(for_xml.end(), findings.begin(), findings.end());
    }

    void OnTestIterationEnd(const testing::UnitTest &, int) override {
        std::vector<finding> held;
        held.swap(for_xml);
        for (const finding &found : held)
            fail(nullptr, -1, found);
        collect("after the last test suite");
    }
};

/* Listeners hear of a test's end in reverse order, and ours must come before any printer, even one that main
 * has added. So it is appended only when the run starts. */
class gtest_starter : public testing::EmptyTestEventListener {
    static void list(const testing::TestInfo &test) {
        const std::string name = name_of(test);
        std::string pattern = name; // a filter has no way to quote these
        std::replace_if(
            pattern.begin(), pattern.end(), [](char c) { return c == ':' || c == '-' || c == '*'; }, '?');
        const std::string filter = "--gtest_filter=" + pattern;
        const char *const tags[] = {test.should_run() ? nullptr : ".", nullptr};
        const char *const arguments[] = {filter.c_str(), "--gtest_also_run_disabled_tests", nullptr};
        const wc_adapter_test listed = {name.c_str(), test.file(), test.line(), tags, arguments};
        wc_adapter_list_test(&listed);
    }

    void OnTestProgramStart(const testing::UnitTest &program) override {
        if (wc_adapter_must_list()) {
            for (int s = 0; s < program.total_test_suite_count(); s++)
                for (int t = 0; t < program.GetTestSuite(s)->total_test_count(); t++)
                    list(*program.GetTestSuite(s)->GetTestInfo(t));
            const char *const bodies[] = {"TestBody", nullptr}, *const silencers[] = {nullptr};
            wc_adapter_end_listing(bodies, silencers);
        }
        if (!has_started)
            testing::UnitTest::GetInstance()->listeners().Append(new gtest_listener);
        has_started = true;
    }

    bool has_started = false;
};

inline bool attach_to_gtest() {
    if (wc_adapter_claim())
        testing::UnitTest::GetInstance()->listeners().Append(new gtest_starter);
    return true;
}

static const bool is_attached_to_gtest __attribute__((unused)) = attach_to_gtest();

} // namespace wc_adapter

#endif
