/* Every matrix row, plain and then under each of its modifiers. */
#include "product.h"

#define EACH_PRODUCT(p) \
    product p;          \
    for (size_t cursor = 0; next_product(list, &cursor, &(p));)

/* For an instruction whose modifiers say which factors are signed. */
static const char *with_signs(product *p, unsigned signs) {
    const bool is_bytes = bits_of(p->a.of) == 8;
    const type types[] = {is_bytes ? u8 : u4, is_bytes ? i8 : i4};
    p->a.of = types[signs % 2];
    p->b.of = types[signs / 2];
    return wc_sprintf("neg_lo:[%u,%u,0]", signs % 2, signs / 2);
}

static bool takes_signs(const product *p) {
    return strstr(p->row, "_iu");
}

FAMILY(matrices) {
    EACH_PRODUCT(p) {
        add_product(list, p, takes_signs(&p) ? with_signs(&p, 3) : "");
        p.d_file = FIRST_AGPR;
        if (p.is_mfma)
            add_product(list, p, "");
    }
}

FAMILY(matrix_signs_and_clamp) {
    EACH_PRODUCT(p) {
        for (unsigned form = 0; takes_signs(&p) && form < 8; form++) {
            const char *signs = with_signs(&p, form % 4);
            p.clamps = form >= 4;
            add_product(list, p, wc_sprintf("%s%s", signs, p.clamps ? " clamp" : ""));
        }
    }
}

static const char *list_of(const char *name, unsigned bits) {
    return bits ? wc_sprintf(" %s:[%u,%u,%u]", name, bits & 1, bits >> 1 & 1, bits >> 2) : "";
}

/* One bit at a time, and then both of C's. LLVM rejects those that an instruction lacks. */
FAMILY(matrix_negation) {
    static const struct {
        unsigned low, high;
    } forms[] = {{1, 0}, {2, 0}, {4, 0}, {0, 1}, {0, 2}, {0, 4}, {4, 4}};
    EACH_PRODUCT(p) {
        const bool has_halves = bits_of(p.a.of) == 16;
        for (size_t i = 0; is_float(p.d) && (!p.is_mfma || p.d == f64) && i < WC_COUNT(forms); i++) {
            const unsigned low = forms[i].low, high = forms[i].high, odd = has_halves ? high : low;
            p.a.negates[0] = low & 1;
            p.a.negates[1] = odd & 1;
            p.b.negates[0] = low & 2;
            p.b.negates[1] = odd & 2;
            p.negates_c = low & 4;
            p.takes_absolute_c = high & 4;
            if (has_halves || !(high & 3))
                add_product(
                    list, p,
                    wc_sprintf("%s%s", list_of(p.is_mfma ? "neg" : "neg_lo", low), list_of("neg_hi", high)));
        }
    }
}

FAMILY(matrix_overflow) {
    EACH_PRODUCT(p) {
        p.overflows = true;
        if (p.d == f16)
            add_product(list, p, "");
    }
}

FAMILY(matrix_broadcasts) {
    EACH_PRODUCT(p) {
        if (!p.is_mfma || p.d == f64)
            continue;
        for (p.cbsz = 1; 1U << p.cbsz <= p.blocks; p.cbsz++) {
            p.abid = p.cbsz == 1 ? 1 : (unsigned)(random_bits() % (1U << p.cbsz));
            add_product(list, p, wc_sprintf("cbsz:%u abid:%u", p.cbsz, p.abid));
        }
        p.cbsz = p.abid = 0;
        const bool takes_pattern = p.blocks > 1 || !wc_arch_has(list->arch, "HasSMFMAC") ||
                                   (p.a.of == f32 && !strstr(p.row, "xf32"));
        for (p.blgp = 1; takes_pattern && p.blgp < 8; p.blgp++)
            add_product(list, p, wc_sprintf("blgp:%u", p.blgp));
    }
}

FAMILY(matrix_index_sets) {
    EACH_PRODUCT(p) {
        const unsigned sets = p.is_sparse ? 16 * p.index.shares / p.index.count : 0;
        const char *signs = takes_signs(&p) ? with_signs(&p, 3) : "";
        if (p.is_sparse && p.is_mfma)
            add_product(list, p, "cbsz:1 abid:1"); /* with cbsz, abid does not count */
        for (p.index_set = 1; p.index_set < sets; p.index_set++)
            add_product(list, p,
                        wc_sprintf("%s:%u %s", p.is_mfma ? "abid" : "index_key", p.index_set, signs));
    }
}

static const char *with_formats(product *p, unsigned of_a, unsigned of_b) {
    static const type formats[] = {e4m3, e5m2, e2m3, e3m2, e2m1};
    set_format(&p->a, formats[of_a]);
    set_format(&p->b, formats[of_b]);
    return wc_sprintf(p->is_mfma ? "cbsz:%u blgp:%u" : "matrix_a_fmt:%u matrix_b_fmt:%u", of_a, of_b);
}

FAMILY(matrix_formats) {
    EACH_PRODUCT(p) {
        for (unsigned pair = 0; strstr(p.row, "f8f6f4") && pair < 25; pair++) {
            const char *formats = with_formats(&p, pair % 5, pair / 5);
            add_product(list, p, formats);
        }
    }
}

static void add_mfma_scales(trial_list *list, product p) {
    for (unsigned byte = 0; byte < 4; byte++) {
        const unsigned of_a = p.a.scale.byte = byte, of_b = p.b.scale.byte = (byte + 1) % 4;
        add_product(
            list, p,
            wc_sprintf("op_sel:[%u,%u,0] op_sel_hi:[%u,%u,0]", of_a % 2, of_b % 2, of_a / 2, of_b / 2));
    }
}

static void add_wmma_scales(trial_list *list, product p) {
    const char *fp4 = p.is_tall ? "" : with_formats(&p, 4, 4);
    for (unsigned form = 0; form < 9; form++) {
        const unsigned a_row = p.is_tall ? 0 : form % 2, b_row = form / 2 % 2;
        p.a.scale = (scaling){form % 3, .first_lane = 16 * a_row};
        p.b.scale = (scaling){form / 3, .first_lane = 16 * b_row};
        add_product(
            list, p,
            wc_sprintf("%s matrix_a_scale:%u matrix_b_scale:%u matrix_a_scale_fmt:%u matrix_b_scale_fmt:%u",
                       fp4, a_row, b_row, form % 3, form / 3));
    }
    for (unsigned form = 1; form < 9; form++) {
        p.a.scale = (scaling){E8M0, .place = form % 3};
        p.b.scale = (scaling){E8M0, .place = form / 3};
        add_product(list, p, fp4);
    }
}

FAMILY(matrix_scales) {
    EACH_PRODUCT(p) {
        if (!p.scale_k)
            continue;
        (p.is_mfma ? add_mfma_scales : add_wmma_scales)(list, p);
        /* Either scale alone would leave f32's range. */
        p.a.scale.exponent = 126;
        p.b.scale.exponent = -126;
        add_product(list, p, "");
    }
}
