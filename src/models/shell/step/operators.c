#include "models/shell/step/operators.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_row(int size, double weight, const double *restrict row, double *restrict sum) {
  for (int j = 0; j < size; j++)
    sum[j] += weight * row[j];
}

NacreWalls shell_variable_walls(const Physics *physics, int variable) {
  const Field *field = shell_field_of(physics, variable);
  return field->walls(physics, field, physics->variables[variable].part);
}

bool shell_has_open_walls(const Physics *physics) {
  bool open = false;
  for (int k = 0; k < physics->wave_count; k++)
    for (int w = INNER; w <= OUTER; w++)
      open |= physics->waves[k].row == shell_datum(physics, VELOCITY, POLOIDAL, w);
  return open;
}

// With the two conditions swapped, the data are the right sides of the second.
static void find_slip(const Physics *physics, const NacreRadial *radial, Derivatives *of) {
  const NacreWalls walls = shell_variable_walls(physics, POLOIDAL);
  NacreWalls swapped = walls;
  for (int w = INNER; w <= OUTER; w++)
    for (int k = 0; k < 2; k++)
      memcpy(swapped.condition[w][k], walls.condition[w][!k], sizeof walls.condition[w][k]);
  for (int order = 0; order < 5; order++) {
    const NacreMatrix all = nacre_radial_derivative(radial, &swapped, order, radial->nr, radial->r);
    of->slip[order] = nacre_matrix_create(radial->nr, 2);
    for (int i = 0; i < radial->nr; i++)
      for (int w = INNER; w <= OUTER; w++)
        if (!physics->no_slip[w])
          nacre_matrix_row(of->slip[order], i)[w] =
              -nacre_matrix_row(all, i)[w ? radial->nr - 1 : 0] / pow(physics->radius[w], 2);
    free(all.entry);
  }
}

static double slip_weight(const Derivatives *of, int l, int order, int i, int wall) {
  return of->slip[order].entry ? l * (l + 1.0) * nacre_matrix_row(of->slip[order], i)[wall] : 0;
}

double shell_datum_weight(const Operators *o, int variable, int l, int order, int i, int wall) {
  const Derivatives *of = &o->of[variable];
  return nacre_matrix_row(of->order[order], i)[wall ? o->radial.nr - 1 : 0] +
         slip_weight(of, l, order, i, wall);
}

void shell_add_slip(const Operators *o, int variable, int l, int order, int width,
                    const double *column, double *derivative) {
  const Derivatives *of = &o->of[variable];
  const int nr = o->radial.nr;
  for (int i = 0; i < nr && of->slip[order].entry; i++)
    for (int w = INNER; w <= OUTER; w++)
      add_row(width, slip_weight(of, l, order, i, w), column + (ptrdiff_t)w * (nr - 1) * width,
              derivative + (ptrdiff_t)i * width);
}

Operators shell_operators_create(const Physics *physics, int nr) {
  Operators o = {nacre_radial_create_gathered(nr, physics->radius[INNER], physics->radius[OUTER],
                                              physics->gathering),
                 physics->variable_count, nacre_alloc(physics->variable_count, sizeof *o.of)};
  const double *r = o.radial.r;
  for (int v = 0; v < o.variable_count; v++) {
    const NacreWalls walls = shell_variable_walls(physics, v);
    for (int k = 0; k <= 2 * walls.per_wall; k++)
      o.of[v].order[k] = nacre_radial_derivative(&o.radial, &walls, k, nr, r);
  }
  const bool tidal = shell_has_open_walls(physics);
  if (tidal && !(physics->no_slip[INNER] && physics->no_slip[OUTER]))
    find_slip(physics, &o.radial, &o.of[POLOIDAL]);
  NacreMatrix open = nacre_radial_derivative(&o.radial, &(NacreWalls){0}, 1, nr - 2, r + 1);
  o.to_walls = nacre_radial_derivative(&o.radial, &(NacreWalls){0}, 0, 2, physics->radius);
  o.open_at_walls = nacre_radial_derivative(&o.radial, &(NacreWalls){0}, 1, 2, physics->radius);
  o.whole_first = nacre_radial_derivative(&o.radial, &nacre_walls_value, 1, nr - 2, r + 1);
  o.whole_second = nacre_radial_derivative(&o.radial, &nacre_walls_value, 2, nr - 2, r + 1);
  NacreDerivative (*create)(NacreMatrix) =
      physics->gathering.width > 0 ? nacre_derivative_create_plain : nacre_derivative_create;
  o.open = create(nacre_matrix_inner_columns(open));
  o.closed = create(nacre_matrix_inner_columns(tidal ? open : o.whole_first));
  o.whole = create(o.whole_first);
  free(open.entry);
  return o;
}

void shell_operators_destroy(Operators *o) {
  for (int v = 0; v < o->variable_count; v++)
    for (size_t k = 0; k < NACRE_COUNT(o->of->order); k++) {
      free(o->of[v].order[k].entry);
      free(o->of[v].slip[k].entry);
    }
  free(o->of);
  nacre_derivative_destroy(&o->open);
  nacre_derivative_destroy(&o->closed);
  nacre_derivative_destroy(&o->whole);
  free(o->to_walls.entry);
  free(o->open_at_walls.entry);
  free(o->whole_first.entry);
  free(o->whole_second.entry);
  nacre_radial_destroy(&o->radial);
}

Equation shell_equation_create(const Operators *operators) {
  const int nr = operators->radial.nr;
  return (Equation){nacre_matrix_create(nr - 2, nr), nacre_matrix_create(nr - 2, nr)};
}

void shell_equation_destroy(Equation *equation) {
  free(equation->mass.entry);
  free(equation->terms.entry);
}

static double self_coupling(const Physics *physics, int field, bool linearised, int l, double r) {
  double sum = 0;
  for (int k = 0; k < physics->coupling_count; k++) {
    const NacreCoupling *coupling = &physics->couplings[k].shown;
    if (coupling->to == field && coupling->from == field && coupling->linearisation <= linearised)
      sum += coupling->coefficient(coupling->data, physics, l, r);
  }
  return sum;
}

// W has two conditions on each wall, but only its diffusion sees the second. Were Y and ∂W/∂r to
// see it too, the discrete Coriolis force would have false frequencies of up to 5 times 2Ω.
void shell_fill_equation(const Physics *physics, const Operators *o, int variable, int l,
                         bool linearised, Equation equation) {
  const Variable *x = &physics->variables[variable];
  const Field *field = &physics->fields[x->field];
  const int nr = o->radial.nr;
  const double hyper = shell_hyper_factor(field, l);
  for (int i = 1; i < nr - 1; i++) {
    const double r = o->radial.r[i];
    double *mass = nacre_matrix_row(equation.mass, i - 1);
    double *terms = nacre_matrix_row(equation.terms, i - 1), weights[5] = {0};
    for (int j = 0; j < nr; j++) {
      mass[j] = x->is_vorticity ? -nacre_matrix_row(o->whole_second, i - 1)[j] : 0;
      terms[j] = 0;
    }
    mass[i] += x->is_vorticity ? l * (l + 1.0) / (r * r) : 1;

    field->diffusion(field, x->part, l, r, weights);
    terms[i] = hyper * weights[0];
    for (int k = 1; k < 5; k++)
      if (weights[k] != 0) {
        add_row(nr, hyper * weights[k], nacre_matrix_row(o->of[variable].order[k], i), terms);
        terms[0] += hyper * weights[k] * slip_weight(&o->of[variable], l, k, i, INNER);
        terms[nr - 1] += hyper * weights[k] * slip_weight(&o->of[variable], l, k, i, OUTER);
      }

    const double rate = self_coupling(physics, x->field, linearised, l, r);
    add_row(nr, rate, mass, terms);
    if (x->is_vorticity) { // The force c(r) u gives c Y - c' W'.
      const double step = shell_radial_step(physics->radius, r);
      const double rise = self_coupling(physics, x->field, linearised, l, r + step) -
                          self_coupling(physics, x->field, linearised, l, r - step);
      add_row(nr, -rise / (2 * step), nacre_matrix_row(o->whole_first, i - 1), terms);
    }
  }
}
