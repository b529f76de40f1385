// A conducting inner core, which turns rigidly with the inner wall.
//
// With x = r/r_i, each potential there is Σ c_n φ_n(x). The φ_n are x^(l+1) times the Jacobi
// polynomials P_n^(0, l+1/2)(2x² - 1), scaled to be orthonormal on [0, 1]. They are regular at the
// centre at any degree, and their Galerkin matrices have closed forms. The c_n are wall unknowns,
// and so are solved together with the fluid's diffusion.
#pragma once

#include "models/shell/magnetic/magnetic.h"

// φ_n(1)
double shell_core_edge(int l, int n);

// Fills the rows of one potential's boundary that are the core's.
void shell_core_equations(const Magnetic *magnetic, const Physics *physics, int part, int l,
                          NacreMatrix a);

// A panel's rows of c_n, in an array that is shaped like the wall unknowns.
double *shell_core_rows(const Shell *s, const Magnetic *magnetic, double *unknowns, int part,
                        const NacrePanel *panel);

// A panel's part of the core's integrals of b²/2 and of η J², over 4π.
typedef struct {
  double energy, dissipation;
} CoreIntegrals;

CoreIntegrals shell_core_integrals(const Shell *s, const Magnetic *magnetic,
                                   const NacrePanel *panel);

// Likewise about that of b², from its modes from `first` on.
double shell_core_square(const Shell *s, const Magnetic *magnetic, const NacrePanel *panel,
                         int first);

// Collective. The Lorentz force's torque on the core, about z.
double shell_core_torque(const Shell *s, const Magnetic *magnetic, double time);

// The hook for wall rates: the core carries its field round, slip drives currents through it, and
// that torque turns a free one.
void shell_turn_core(const void *data, const Shell *s, double time, double *rates);
