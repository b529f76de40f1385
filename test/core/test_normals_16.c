#define NACRE_VECTOR_BYTES 16
#include "normals_bits.h"
