#include "models/shell/step/couplings.h"

#include "models/shell/step/implicit.h"

#include <stdlib.h>

struct Couplings {
  double *table; // [degree][coupling][radius]
  double *profile;
};

static double *row_of(const Couplings *self, const Shell *s, const NacrePanel *panel,
                      int coupling) {
  return self->table +
         ((size_t)panel->degree * s->physics->coupling_count + coupling) * s->layout.sphere.nr;
}

Couplings *shell_couplings_create(const Shell *s) {
  const Physics *physics = s->physics;
  const NacreRadial *radial = &s->operators.radial;
  const size_t degrees = nacre_layout_degree_count(&s->layout, s->layout.radial_rank);
  Couplings *self = nacre_alloc(1, sizeof *self);
  self->table = nacre_alloc(degrees * physics->coupling_count * radial->nr, sizeof(double));
  self->profile = shell_alloc_panel(radial->nr);
  FOR_PANELS(panel, s)
    for (int k = 0; k < physics->coupling_count && shell_starts_degree(s, panel); k++) {
      const NacreCoupling *coupling = &physics->couplings[k].shown;
      for (int i = 0; i < radial->nr && !coupling->linearisation; i++)
        row_of(self, s, panel, k)[i] =
            coupling->coefficient(coupling->data, physics, panel->l, radial->r[i]);
    }
  return self;
}

void shell_couplings_destroy(Couplings *self) {
  free(self->table);
  free(self->profile);
  free(self);
}

const double *shell_coefficients(const Shell *s, const NacrePanel *panel, int coupling) {
  return s->physics->couplings[coupling].shown.linearisation
             ? NULL
             : row_of(s->couplings, s, panel, coupling);
}

// A radial force drives Y, which is the velocity's first variable, and u_r = l(l+1) W/r².
void shell_add_couplings(const Shell *s, const NacrePanel *panel, double *const *tendency) {
  const Physics *physics = s->physics;
  const int width = panel->width;
  for (int k = 0; k < physics->coupling_count; k++) {
    const NacreCoupling *coupling = &physics->couplings[k].shown;
    const double *coefficient = shell_coefficients(s, panel, k);
    if (!coefficient || coupling->to == coupling->from || (coupling->to == VELOCITY && !panel->l))
      continue;
    const double *restrict from =
        shell_interior(s, physics->fields[coupling->from].variable, panel);
    double *restrict to = tendency[physics->fields[coupling->to].variable];
    if (coupling->from == VELOCITY) {
      shell_profile(s, panel, POLOIDAL, s->couplings->profile, NULL);
      from = s->couplings->profile + width;
    }
    for (int i = 0; i < s->layout.rows; i++) {
      const double r = s->operators.radial.r[i + 1];
      const double factor = coupling->from == VELOCITY
                                ? coefficient[i + 1] * panel->l * (panel->l + 1.0) / (r * r)
                                : coefficient[i + 1];
      for (int at = i * width; at < (i + 1) * width; at++)
        to[at] += factor * from[at];
    }
  }
}
