/* Runs a GEMM kernel, generated or your own, on made-up data and checks all that it wrote.
 *
 *     CHECK_GEMM(kernel, &form, (wc_gemm_trial){.sizes = {256, 512, 64}, .alpha = 2, .beta = 0.5});
 *
 * <wavecheck/gemm_form.h> says what such a kernel takes. */
#ifndef WAVECHECK_GEMM_TRIAL_H
#define WAVECHECK_GEMM_TRIAL_H

#include <wavecheck/device.h>
#include <wavecheck/reference.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The padding of A, B and C holds NaNs, and so does all of C when beta is 0. D starts as the sentinel, and
 * its padding must stay so. The gaps between the matrices of a batch count as padding. */
typedef struct wc_gemm_trial {
    wc_gemm_sizes sizes;
    double alpha, beta;
    /* Small integers, whose sums are exact, and an exact comparison, but for a few last places of the sums'
     * type where alpha or beta makes a step round. Otherwise reals in [-1, 1], compared by bound and by norm.
     * Integer types are always exact, and floats narrower than a byte reach to 4. */
    bool exact;
    uint64_t seed; /* C starts from this, A from the next number and B from the one after; 0 draws one */
    wc_gemm_extras extras;
} wc_gemm_trial;

#define CHECK_GEMM(...) wc_check_gemm(__FILE__, __LINE__, __VA_ARGS__)
bool wc_check_gemm(const char *file, int line, wc_kernel *kernel, const wc_gemm_form *form,
                   wc_gemm_trial trial);

/* Only launches, on buffers of your own: A, B, C, D and then, if the form has them, A's scales and B's. */
#define WC_LAUNCH_GEMM(...) wc_launch_gemm(__FILE__, __LINE__, __VA_ARGS__)
void wc_launch_gemm(const char *file, int line, wc_kernel *kernel, const wc_gemm_form *form,
                    wc_gemm_trial trial, wc_buffer *const matrices[]);

#ifdef __cplusplus
}
#endif

#endif
