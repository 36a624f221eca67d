/* Alone in its file, so that a program's own main takes its place. */
#include <wavecheck/case.h>

int main(int argc, char **argv) {
    return wc_main(argc, argv);
}
