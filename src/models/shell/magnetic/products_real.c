// The emf u × B and the Lorentz force J × B/(E Pm) on the grid, and the rate that limits the step.
// With the scaling of recipes.h, every component of a cross product has the factor 1/(r sin θ)².
#include "models/shell/magnetic/products.h"

#include <math.h>

// Left to itself, a field decays. The step follows that as it does a scalar's diffusion, for so
// many diffusion times, unless the field is gone before the flow can change.
static const double DECAY_MARGIN = 200, DECAY_TIMES = 50, FASTEST_DECAY = 1e3;

typedef struct {
  Vector r, theta, phi;
} Triple;

// The largest squares of the field's radial and horizontal parts.
typedef struct {
  Cell radial, horizontal;
} Squares;

NACRE_INLINE Triple load(const Cell *cells, int v) {
  return (Triple){cells[0].vector[v], cells[1].vector[v], cells[2].vector[v]};
}

NACRE_INLINE Triple times(Vector factor, Triple a) {
  return (Triple){factor * a.r, factor * a.theta, factor * a.phi};
}

NACRE_INLINE void store_cross(Triple a, Triple b, Cell *out, int v) {
  out[0].vector[v] = a.theta * b.phi - a.phi * b.theta;
  out[1].vector[v] = a.phi * b.r - a.r * b.phi;
  out[2].vector[v] = a.r * b.theta - a.theta * b.r;
}

// On vector v of each cell.
NACRE_INLINE void multiply(const CellPoints *points, const double uniform[3], int v, Cell *out,
                           Squares *most, const bool lorentz, const bool external) {
  const Magnetic *magnetic = points->data;
  const NacreCircle *arc = points->arc;
  const Slots slots = points->slots[magnetic->field];
  const Real sine = (Real)arc->sine, factor = (Real)magnetic->lorentz, axial = (Real)uniform[2];
  const Vector r = points->radius.vector[v], cosine = vector_pairs(1, -1) * (Real)arc->cosine;
  const Vector scale = 1 / (r * r * sine * sine), force_scale = factor * scale;
  const double complex turn = external ? cexp(-I * arc->spacing) : 0;
  // The external field's parts away from the axis and eastward.
  double complex across = external ? CMPLX(uniform[0], uniform[1]) * cexp(-I * arc->longitude) : 0;
  Vector radial = {0}, horizontal = {0};
  const ptrdiff_t stride = arc->stride;
  for (const Cell *f = arc->cells, *end = f + arc->points * stride; f < end; f += stride) {
    Triple b = load(f + slots.value, v);
    if (external) {
      b.r += r * r * ((Real)creal(across) * sine + axial * cosine);
      b.theta += r * sine * ((Real)creal(across) * cosine - axial * sine);
      b.phi += r * sine * (Real)cimag(across);
      across *= turn;
    }
    store_cross(load(f + U_R, v), times(scale, b), out, v);
    out += 3;
    if (!lorentz)
      continue;
    store_cross(load(f + slots.derivative, v), times(force_scale, b), out, v);
    out += 3;
    radial = vector_max(radial, b.r * b.r);
    horizontal = vector_max(horizontal, b.theta * b.theta + b.phi * b.phi);
  }
  most->radial.vector[v] = radial / (r * r * r * r);
  most->horizontal.vector[v] = horizontal * scale;
}

// An Alfvén wave of speed v has the frequency v k. Where diffusion d overdamps it, all that is left
// is a friction at the rate v²/d. This is the square of a rate that joins the two.
static double alfven_squared(double v2, double k, double d) {
  return v2 * v2 * k * k / (v2 + d * d * k * k);
}

static double alfven_rate(const CellPoints *points, const Squares *most) {
  const Magnetic *magnetic = points->data;
  const double damping = magnetic->diffusivity / 2;
  double squared[CELL_REALS], largest = 0;
  for (int k = 0; k < CELL_REALS; k++)
    squared[k] = alfven_squared(magnetic->lorentz * most->radial.real[k],
                                points->wavenumber[0].real[k], damping) +
                 alfven_squared(magnetic->lorentz * most->horizontal.real[k],
                                points->wavenumber[1].real[k], damping);
  for (int k = 0; k < CELL_REALS; k++)
    largest = largest > squared[k] ? largest : squared[k];
  return sqrt(largest);
}

double REAL(shell_magnetic_products)(const CellPoints *points, Cell *out) {
  const Magnetic *magnetic = points->data;
  const bool lorentz = !magnetic->kinematic, external = shell_has_external_field(magnetic);
  const double eta = magnetic->diffusivity;
  double uniform[3];
  Squares most;
  shell_external_field(magnetic, points->time, 0, uniform);
  for (int v = 0; v < CELL_VECTORS; v++)
    if (lorentz && !external)
      multiply(points, uniform, v, out, &most, true, false);
    else
      multiply(points, uniform, v, out, &most, lorentz, external);
  const bool decays = !external && eta <= FASTEST_DECAY && eta * points->time < DECAY_TIMES;
  return fmax(decays ? DECAY_MARGIN * eta : 0, lorentz ? alfven_rate(points, &most) : 0);
}
