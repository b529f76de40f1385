#define NACRE_VECTOR_BYTES 32
#include "normals_bits.h"
