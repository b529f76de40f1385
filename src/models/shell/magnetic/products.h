// The magnetic field's kernel, which works on cells. Its data are a Magnetic.
#pragma once

#include "models/shell/magnetic/magnetic.h"
#include "models/shell/step/kernels.h"

// Its outputs are the emf and then, unless the field is kinematic, the force.
CellFunction shell_magnetic_products_double, shell_magnetic_products_single;
