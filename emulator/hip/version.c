/* The one file that is compiled for each library. */
#include "hip.h"

const int hip_major_version = HIP_MAJOR_VERSION;
