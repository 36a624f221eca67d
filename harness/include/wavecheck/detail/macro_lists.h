/* Lists of types in the preprocessor, where a comma needs parentheses. Not for direct use. */
#ifndef WAVECHECK_DETAIL_MACRO_LISTS_H
#define WAVECHECK_DETAIL_MACRO_LISTS_H

/* WC_BARE((a, b)) is `a, b`, and WC_BARE(a) is `a`. */
#define WC_BARE(item) WC_BARE_PASTE(WC_OPEN item)
#define WC_OPEN(...) WC_OPEN __VA_ARGS__
#define WC_BARE_PASTE(...) WC_BARE_PASTED(__VA_ARGS__)
#define WC_BARE_PASTED(...) WC_ERASE_##__VA_ARGS__
#define WC_ERASE_WC_OPEN
#define WC_SPELL(...) WC_SPELT(__VA_ARGS__)
#define WC_SPELT(...) #__VA_ARGS__

/* apply(item) for each of up to 256 items. A macro cannot call itself, so each step leaves the next one
 * unexpanded for a later scan. The list ends at ()(), the only item that calls both probes. */
#define WC_MAP(apply, ...) WC_SCAN_256(WC_MAP_STEP(apply, __VA_ARGS__, ()(), ~))
#define WC_MAP_STEP(apply, item, next, ...) \
    apply(item) WC_SECOND(WC_PROBE next, WC_MAP_AGAIN, ~) WC_NOTHING()()(apply, next, __VA_ARGS__)
#define WC_MAP_AGAIN() WC_MAP_STEP
#define WC_MAP_STOP() WC_NOTHING
#define WC_PROBE(...) WC_PROBE_AGAIN
#define WC_PROBE_AGAIN() ~, WC_MAP_STOP
#define WC_NOTHING(...)
#define WC_SECOND(...) WC_SECOND_OF(__VA_ARGS__)
#define WC_SECOND_OF(first, second, ...) second
#define WC_SCAN_256(...) WC_SCAN_64(WC_SCAN_64(WC_SCAN_64(WC_SCAN_64(__VA_ARGS__))))
#define WC_SCAN_64(...) WC_SCAN_16(WC_SCAN_16(WC_SCAN_16(WC_SCAN_16(__VA_ARGS__))))
#define WC_SCAN_16(...) WC_SCAN_4(WC_SCAN_4(WC_SCAN_4(WC_SCAN_4(__VA_ARGS__))))
#define WC_SCAN_4(...) WC_SCAN(WC_SCAN(WC_SCAN(WC_SCAN(__VA_ARGS__))))
#define WC_SCAN(...) __VA_ARGS__

#endif
