// The user's tables of points. If one is bad, *error names its file and line. The items are
// released with free() in either case.
#pragma once

#include "models/darcy/wells.h"

// A well for each measurement, in an order that does not depend on that of the rows, and with ln k
// last. An error that the table does not give is NAN.
Wells darcy_table_read_wells(const char *path, char **error);

// Positions alone, in the order of the rows.
Wells darcy_table_read_points(const char *path, char **error);
