/* Groups of whichever lanes took a branch, and their tiles. */
#include "operations.h"

struct coalesced {
    static constexpr bool flat_launch = true;

    template <class T, class Body> __device__ static T form(cg_request, Body body) {
        return body(cg::coalesced_threads());
    }
};

struct coalesced_tile {
    static constexpr bool flat_launch = true;

    template <class T, class Body> __device__ static T form(cg_request request, Body body) {
        const cg::coalesced_group tile = cg::tiled_partition(cg::coalesced_threads(), request.tile_size);
        return body(request.subtile_size ? cg::tiled_partition(tile, request.subtile_size) : tile);
    }
};

CG_QUERY(identify, coalesced)
CG_QUERY(identify, coalesced_tile)
CG_QUERY(identify_generic, coalesced)
CG_SHUFFLES(shuffle, coalesced)
CG_SHUFFLE(shuffle, coalesced_tile, uint64_t)

#if CG_HAS_META_GROUPS
CG_QUERY(identify_meta, coalesced)
CG_QUERY(identify_meta, coalesced_tile)
#endif
#if CG_HAS_VOTES
CG_COLLECTIVE(vote, coalesced, uint64_t)
#endif
#if CG_HAS_MATCH
CG_COLLECTIVE(match, coalesced, uint64_t)
#endif
#if CG_HAS_BINARY_PARTITION
CG_COLLECTIVE(split, coalesced, uint32_t)
#endif
#if CG_HAS_REDUCE
CG_COLLECTIVE(reduce, coalesced, uint32_t)
#endif
