/* Compares one register of a wave after a lane exchange. A mismatch prints a lane map:
 *
 *     lane      0  1  2  3
 *     expected a1 a0 a3 a2
 *     actual   a1 a0 a2 a2
 *                     ^
 *
 * A value is traced by looking it up in the sources, so fill them with distinct values other than 0. */
#ifndef WAVECHECK_LANES_H
#define WAVECHECK_LANES_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A register before the exchange. */
typedef struct wc_lane_source {
    const char *name;
    const uint32_t *values; /* one for each lane */
} wc_lane_source;

typedef struct wc_lane_map {
    const char *name;  /* of the result */
    unsigned lanes;    /* 1 to 64 */
    uint64_t inactive; /* a bit for each lane that EXEC masked off; it only marks the map */
    const wc_lane_source *sources;
    unsigned source_count;
    const uint32_t *expected, *actual;
} wc_lane_map;

/* Takes a wc_lane_map *, and says whether the check passed. */
#define CHECK_LANES(map) wc_check_lanes(__FILE__, __LINE__, map)
bool wc_check_lanes(const char *file, int line, const wc_lane_map *map);

#ifdef __cplusplus
}
#endif

#endif
