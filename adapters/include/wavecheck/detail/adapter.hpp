/* What <wavecheck/gtest.h> and <wavecheck/catch2.h> share, in C++11. Each defines WC_ADAPTER_LEAVE(verdict,
 * message), which skips or fails the running test. Not for direct use. */
#ifndef WAVECHECK_DETAIL_ADAPTER_HPP
#define WAVECHECK_DETAIL_ADAPTER_HPP

#ifdef WAVECHECK_WAVECHECK_H
#error \
    "<wavecheck/wavecheck.h> is a test framework of its own: with GoogleTest or Catch2, include the adapter alone"
#endif

#include <wavecheck/detail/adapter.h>

#include <string>
#include <vector>

namespace wc_adapter {

struct finding {
    std::string kind, message;
};

/* Copied out first, since a framework may answer a failure with an exception. */
inline std::vector<finding> take_findings() {
    std::vector<finding> findings;
    wc_adapter_take_findings(
        [](const wc_finding *taken, void *list) {
            static_cast<std::vector<finding> *>(list)->push_back({taken->kind, taken->message});
        },
        &findings);
    return findings;
}

/* While one lives, the failures that this thread gives to the framework have been reported already, with
 * their kinds, and the listener lets them by. */
class relay {
  public:
    relay() {
        is_active() = true;
    }
    ~relay() {
        is_active() = false;
    }
    relay(const relay &) = delete;
    relay &operator=(const relay &) = delete;

    static bool &is_active() {
        static thread_local bool active = false;
        return active;
    }
};

/* A static member of a template is initialised before main, wherever it is named. */
template <class Source> struct gate_listing {
    static const bool listed;
};
template <class Source> const bool gate_listing<Source>::listed = wc_adapter_list_gate(Source::gate());

} // namespace wc_adapter

#define WC_ADAPTER_GATE(negation, capabilities, relation, value)                           \
    do {                                                                                   \
        static const wc_adapter_gate wc_gate = {__FILE__, __func__,     __LINE__,          \
                                                negation, capabilities, relation};         \
        struct wc_gate_source {                                                            \
            static const wc_adapter_gate *gate() {                                         \
                return &wc_gate;                                                           \
            }                                                                              \
        };                                                                                 \
        static_cast<void>(&::wc_adapter::gate_listing<wc_gate_source>::listed);            \
        wc_error wc_why;                                                                   \
        const wc_gate_verdict wc_verdict = wc_adapter_pass_gate(&wc_gate, value, &wc_why); \
        if (wc_verdict != WC_GATE_OPEN) {                                                  \
            WC_ADAPTER_LEAVE(wc_verdict, wc_why.message);                                  \
        }                                                                                  \
    } while (false)

/* A project that has defined gates of these names keeps its own. */
#ifndef REQUIRE_ARCH_CAP
#define REQUIRE_ARCH_CAP(capability) WC_ADAPTER_GATE("", #capability, "", 0)
#endif
#ifndef REQUIRE_ANY_OF_ARCH_CAP
#define REQUIRE_ANY_OF_ARCH_CAP(...) WC_ADAPTER_GATE("", #__VA_ARGS__, "", 0)
#endif
#ifndef REQUIRE_NOT_ARCH_CAP
#define REQUIRE_NOT_ARCH_CAP(capability) WC_ADAPTER_GATE("!", #capability, "", 0)
#endif
#ifndef REQUIRE_ARCH_CAP_AT_LEAST
#define REQUIRE_ARCH_CAP_AT_LEAST(capability, value) \
    WC_ADAPTER_GATE("", #capability, ">=", static_cast<int64_t>(value))
#endif
#ifndef REQUIRE_ARCH_CAP_EQ
#define REQUIRE_ARCH_CAP_EQ(capability, value) \
    WC_ADAPTER_GATE("", #capability, "==", static_cast<int64_t>(value))
#endif

#endif
