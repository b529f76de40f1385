// What a case asks of the linear problem: as a task, or to start a simulation.
#pragma once

#include "models/shell/linear/onset.h"

#define SHELL_TOLERANCE 1e-5

bool shell_starts_from_mode(const NacreCase *c);

// For any task, once the physics is known to be sound.
void shell_check_linear(NacreCase *c, const Physics *physics);

// The grid that the case gives, or zeros.
Sector shell_least_sector(const NacreCase *c, int m);

GrowthQuestion shell_growth_question(const NacreCase *c);
OnsetQuestion shell_onset_question(const NacreCase *c, const Physics *physics);

// Collective. The onset, for another task. Its Rayleigh number is NAN after a stop or a failure.
Neutral shell_find_critical(NacreRun *run, const Physics *physics);
