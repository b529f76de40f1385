// Synthetic data, and the field that they are measured in.
#pragma once

#include "models/darcy/field.h"

// On some rows. A drawn one comes from the stated prior even if the chains' is multiscale, so that
// samplers can be compared.
Field darcy_reference_create(NacreCase *c, const Problem *problem, Rows rows);

// Collective over the run. Fills in the values of the survey.
void darcy_reference_measure(NacreRun *run, Problem *problem);
