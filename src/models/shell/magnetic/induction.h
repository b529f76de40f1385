// An oscillating field B₀ cos ωt induces the Gauss coefficients -(A/2) B₀ cos(ωt + δ), as a vector
// (g11, h11, g10). A is 1 for a perfect conductor that reaches the surface.
#pragma once

#include "models/shell/magnetic/magnetic.h"

// For each frequency, two series whose means are A cos δ and A sin δ.
void shell_put_induction_series(const Magnetic *magnetic, double time, const double dipole[3],
                                Series series);
void shell_plan_induction(const Magnetic *magnetic, NacrePlan *plan);

// Hooks. They set A and δ, from those means or from the linear response.
void shell_derive_induction(const void *data, const Shell *s, const NacreValues *means,
                            NacreValues *results);
void shell_respond_magnetic(const void *data, const Physics *physics, int count,
                            const struct Mode *waves, NacreValues *results);
