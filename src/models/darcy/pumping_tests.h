// Solving for one pumping test after another, in as many jobs as that takes.
#pragma once

#include "models/darcy/flow/flow.h"

// Collective, for a flow that has been prepared. The tests that are done are the run's progress.
// Returns NULL, or why a solve failed, which a stop makes it do.
const char *darcy_solve_tests(NacreRun *run, Flow *flow);
