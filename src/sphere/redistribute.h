// Moving harmonics from one layout to another.
#pragma once

#include "sphere/layout.h"

#include <mpi.h>

// Collective. Each array has `rows` rows in every panel of its layout. Both layouts are placed on
// `comm` and have the same symmetry. Modes that only `to` has are left as they are.
void nacre_redistribute(MPI_Comm comm, const NacreLayout *from, const double *source,
                        const NacreLayout *to, double *target, int rows);
