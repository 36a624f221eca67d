/* OpenBLAS is loaded on first use: linking it would start threads before main in every test. */
#ifndef HARNESS_BLAS_H
#define HARNESS_BLAS_H

enum { WC_BLAS_COLUMN_MAJOR = 102, WC_BLAS_NO_TRANSPOSE = 111 };

/* A CBLAS function, or null if there is no library. WAVECHECK_BLAS names another library, or "none". */
void *wc_blas_symbol(const char *name);

#endif
