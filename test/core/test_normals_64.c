#define NACRE_VECTOR_BYTES 64
#include "normals_bits.h"
