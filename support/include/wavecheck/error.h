/* A function that can refuse its input returns false or NULL, and says why in a wc_error. */
#ifndef WAVECHECK_ERROR_H
#define WAVECHECK_ERROR_H

typedef struct wc_error {
    char message[1024];
} wc_error;

#endif
