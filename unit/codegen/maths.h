/* The device's maths functions stay within their documented error of the host's long double. */
#ifndef UNIT_CODEGEN_MATHS_H
#define UNIT_CODEGEN_MATHS_H

#include "codegen/maths_shape.h"

void check_maths(maths_family family);
void check_nearest_right_angle(void);

#endif
