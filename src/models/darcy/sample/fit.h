// Whether the model explains the wells.
#pragma once

#include "models/darcy/sample/summary.h"

// Whether a sum of `count` squared standard normals is hardly ever as large as `sum`.
bool darcy_is_implausible(double sum, double count);

// Collective. Sets the results of the fit, warns of a bad one, and writes each well's part in it.
void darcy_fit_report(const Sampler *sampler, const Summary *summary, NacreFile *file);
