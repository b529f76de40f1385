#include "models/shell/step/kernels.h"

#include "models/shell/step/cfl.h"

#include <math.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM = KERNEL_POINTS * CELL_REALS };

// One number for each lane of a cell.
typedef struct {
  double lane[CELL_REALS];
} Lanes;

// An input that one or more kernels take.
typedef struct {
  alignas(NACRE_CELL_BYTES) double component[3][ROOM];
  NacreInput input;
} Gathered;

typedef struct {
  const Kernel *kernel;
  const double *in[3 * NACRE_MOST_INPUTS];
} Call;

// A kernel on cells runs before advection, and its products wait here until that is done.
typedef struct {
  Cell products[KERNEL_POINTS * 6];
  const Kernel *kernel;
  int components;
} CellCall;

struct Kernels {
  double outputs[3 * NACRE_MOST_OUTPUTS][ROOM];
  const GridWork *work;
  int gathered_count, call_count, cell_call_count;
  Gathered *gathered;
  const Gathered *velocity; // For the powers, or NULL.
  Call *calls;
  CellCall *cell_calls;
  CellPoints points;
  bool *unset;         // By product: whether neither advection nor a kernel on cells sets it.
  int first_row, ring; // Of the present circle.
  // On that circle. A point's weight is its share of the volume.
  Lanes one, r_squared, over_r_squared, over_r_sine, r_over_sine, weight;
};

static int components_of(const Physics *physics, NacreInput input) {
  return input.kind == NACRE_VALUE ? shell_components(&physics->fields[input.field])
         : input.kind == NACRE_RADIUS || input.kind == NACRE_GRAVITY ? 1
         : input.kind == NACRE_WAVENUMBER                            ? 2
                                                                     : 3;
}

static const Gathered *find_input(Kernels *self, NacreInput input) {
  Gathered *gathered = self->gathered, *end = gathered + self->gathered_count;
  while (gathered < end && memcmp(&gathered->input, &input, sizeof input) != 0)
    gathered++;
  self->gathered_count += gathered == end;
  gathered->input = input;
  return gathered;
}

static bool has_work(const NacreKernel *kernel, bool with_means) {
  bool works = with_means;
  for (int k = 0; k < NACRE_MOST_OUTPUTS; k++)
    works |= kernel->outputs[k].kind && kernel->outputs[k].kind != NACRE_MEAN;
  return works;
}

static void add_call(Kernels *self, const Kernel *kernel) {
  Call *call = &self->calls[self->call_count++];
  call->kernel = kernel;
  for (int j = 0, next = 0; j < NACRE_MOST_INPUTS && kernel->shown.inputs[j].kind; j++) {
    const Gathered *gathered = find_input(self, kernel->shown.inputs[j]);
    for (int c = 0; c < components_of(self->work->shell->physics, gathered->input); c++)
      call->in[next++] = gathered->component[c];
  }
}

static void add_cell_call(Kernels *self, const Kernel *kernel) {
  CellCall *call = &self->cell_calls[self->cell_call_count++];
  call->kernel = kernel;
  for (const NacreOutput *output = kernel->shown.outputs; output->kind; output++)
    for (int c = 0; c < 3; c++, call->components++)
      self->unset[self->work->recipes->slots[output->field].vector + c] = false;
}

Kernels *REAL(shell_kernels_create)(const GridWork *work) {
  const Physics *physics = work->shell->physics;
  int calls = 0;
  for (int k = 0; k < physics->kernel_count; k++)
    calls += has_work(&physics->kernels[k].shown, work->with_means);
  if (!calls)
    return NULL;
  Kernels *self = nacre_alloc(1, sizeof *self);
  self->work = work;
  self->first_row = -1;
  self->gathered = nacre_alloc(calls * NACRE_MOST_INPUTS + 1, sizeof *self->gathered);
  self->calls = nacre_alloc(calls, sizeof *self->calls);
  self->cell_calls = nacre_alloc(calls, sizeof *self->cell_calls);
  self->points = (CellPoints){.slots = work->recipes->slots, .time = work->time};
  self->unset = nacre_alloc(work->recipes->pass.product_count, sizeof *self->unset);
  for (int slot = FLUXES + 3 * work->recipes->advected; slot < work->recipes->pass.product_count;
       slot++)
    self->unset[slot] = true;
  for (const Kernel *k = physics->kernels; k < physics->kernels + physics->kernel_count; k++)
    if (has_work(&k->shown, work->with_means))
      (k->shown.compute ? add_call : add_cell_call)(self, k);
  if (work->with_means) {
    self->velocity = find_input(self, (NacreInput){NACRE_VALUE, VELOCITY});
    memset(work->findings->means, 0, physics->series_count * sizeof(double));
  }
  return self;
}

void REAL(shell_kernels_destroy)(Kernels *self) {
  free(self->gathered);
  free(self->calls);
  free(self->cell_calls);
  free(self->unset);
  free(self);
}

// ---- Inputs.

static bool is_radial(NacreInputKind kind) {
  return kind == NACRE_RADIUS || kind == NACRE_WAVENUMBER || kind == NACRE_GRAVITY;
}

// The grid's largest at an interior radius: along the radius, or across it.
static double wavenumber(const Shell *s, int row, bool across) {
  const double lmax = s->layout.sphere.lmax;
  return across ? sqrt(lmax * (lmax + 1)) / s->operators.radial.r[row + 1]
                : shell_radial_wavenumbers(s)[row];
}

// An input that is the same all round a circle.
static void place(Gathered *gathered, const Shell *s, const NacreCircle *circle) {
  const NacreInputKind kind = gathered->input.kind;
  const double theta = kind == NACRE_COLATITUDE ? atan2(circle->sine, circle->cosine) : 0;
  for (int k = 0; k < CELL_REALS; k++) {
    const int row = shell_row_of_lane(circle, k), south = k % 2;
    const double r = s->operators.radial.r[row + 1];
    double values[] = {south ? M_PI - theta : theta, south ? -circle->cosine : circle->cosine,
                       circle->sine};
    if (kind != NACRE_COLATITUDE) {
      values[0] = kind == NACRE_RADIUS    ? r
                  : kind == NACRE_GRAVITY ? nacre_physics_gravity(s->physics, r)
                                          : wavenumber(s, row, false);
      values[1] = wavenumber(s, row, true);
    }
    for (int c = 0; c < 3; c++)
      for (int at = k; at < ROOM; at += CELL_REALS)
        gathered->component[c][at] = values[c];
  }
}

void REAL(shell_kernels_move)(Kernels *self, const NacreCircle *circle) {
  const bool new_radii = circle->first_row != self->first_row;
  if (!new_radii && circle->ring == self->ring)
    return;
  self->first_row = circle->first_row;
  self->ring = circle->ring;
  const Shell *s = self->work->shell;
  const NacreRadial *radial = &s->operators.radial;
  const double share = self->work->with_means ? circle->weight / shell_volume(s->physics) : 0;
  for (int k = 0; k < CELL_REALS; k++) {
    const int i = shell_row_of_lane(circle, k) + 1;
    const double r = radial->r[i];
    self->points.radius.real[k] = (Real)r;
    self->points.wavenumber[0].real[k] = (Real)wavenumber(s, i - 1, 0);
    self->points.wavenumber[1].real[k] = (Real)wavenumber(s, i - 1, 1);
    self->one.lane[k] = 1;
    self->r_squared.lane[k] = r * r;
    self->over_r_squared.lane[k] = 1 / (r * r);
    self->over_r_sine.lane[k] = 1 / (r * circle->sine);
    self->r_over_sine.lane[k] = r / circle->sine;
    self->weight.lane[k] = k / 2 < circle->rows ? share * radial->interior_weight[i] * r * r : 0;
  }
  for (Gathered *g = self->gathered; g < self->gathered + self->gathered_count; g++)
    if (g->input.kind == NACRE_COLATITUDE || (new_radii && is_radial(g->input.kind)))
      place(g, s, circle);
}

static void gather_field(const NacreCircle *arc, int slot, Lanes scale, double *restrict out) {
  const Cell *cell = (const Cell *)arc->cells + slot;
  for (int j = 0, points = arc->points, stride = arc->stride; j < points; j++, cell += stride)
    for (int k = 0; k < CELL_REALS; k++)
      *out++ = scale.lane[k] * cell->real[k];
}

static void gather_longitude(const NacreCircle *arc, Gathered *gathered) {
  const double complex turn = cexp(I * arc->spacing);
  double complex direction = cexp(I * arc->longitude);
  for (int j = 0; j < arc->points; j++, direction *= turn) {
    const double phi = arc->longitude + j * arc->spacing;
    for (int at = j * CELL_REALS; at < (j + 1) * CELL_REALS; at++) {
      gathered->component[0][at] = phi < 0 ? phi + 2 * M_PI : phi;
      gathered->component[1][at] = creal(direction);
      gathered->component[2][at] = cimag(direction);
    }
  }
}

static void run_on_cells(Kernels *self, const NacreCircle *arc, CellCall *call) {
  const CellKernel *kernel = call->kernel->shown.data;
  double *fastest = &self->work->findings->extremes[KERNEL_RATE];
  self->points.arc = arc;
  self->points.data = kernel->data;
  *fastest = fmax(*fastest, REAL(kernel->in)(&self->points, call->products));
}

void REAL(shell_kernels_gather)(Kernels *self, const NacreCircle *arc) {
  const Physics *physics = self->work->shell->physics;
  for (int k = 0; k < self->cell_call_count; k++)
    run_on_cells(self, arc, &self->cell_calls[k]);
  for (Gathered *g = self->gathered; g < self->gathered + self->gathered_count; g++) {
    const NacreInput input = g->input;
    if (input.kind == NACRE_LONGITUDE)
      gather_longitude(arc, g);
    if (input.kind != NACRE_VALUE && input.kind != NACRE_CURL && input.kind != NACRE_GRADIENT)
      continue;
    const Slots *slots = &self->work->recipes->slots[input.field];
    const int slot = input.kind == NACRE_VALUE ? slots->value : slots->derivative;
    const bool scalar = physics->fields[input.field].kind == SCALAR;
    gather_field(arc, slot, scalar ? self->one : self->over_r_squared, g->component[0]);
    for (int c = 1; c < components_of(physics, input); c++)
      gather_field(arc, slot + c, self->over_r_sine, g->component[c]);
  }
}

// ---- Outputs.

static void add_product(const NacreCircle *arc, int slot, Lanes scale, const double *restrict in) {
  Cell *cell = (Cell *)arc->cells + slot;
  for (int j = 0, points = arc->points, stride = arc->stride; j < points; j++, cell += stride)
    for (int k = 0; k < CELL_REALS; k++)
      cell->real[k] += (Real)(scale.lane[k] * *in++);
}

// The arc's part of the volume mean of a, times b unless that is NULL.
static double integrate(const Kernels *self, const NacreCircle *arc, const double *a,
                        const double *b) {
  Lanes sums = {0};
  for (int at = 0; at < arc->points * CELL_REALS; at += CELL_REALS)
    for (int k = 0; k < CELL_REALS; k++)
      sums.lane[k] += b ? a[at + k] * b[at + k] : a[at + k];
  double sum = 0;
  for (int k = 0; k < CELL_REALS; k++)
    sum += self->weight.lane[k] * sums.lane[k];
  return sum;
}

static double largest_size(const NacreCircle *arc, const double *values, double so_far) {
  Lanes most = {0};
  for (int at = 0; at < arc->points * CELL_REALS; at += CELL_REALS)
    for (int k = 0; k < CELL_REALS; k++)
      most.lane[k] = most.lane[k] > fabs(values[at + k]) ? most.lane[k] : fabs(values[at + k]);
  for (int k = 0; k < CELL_REALS; k++)
    so_far = so_far > most.lane[k] ? so_far : most.lane[k];
  return so_far;
}

// Returns how many components the output has.
static int use_output(const Kernels *self, const NacreCircle *arc, NacreOutput output, int series,
                      double *const *out) {
  const GridWork *work = self->work;
  const Slots *slots = &work->recipes->slots[output.field];
  double *rate = &work->findings->extremes[KERNEL_RATE];
  switch (output.kind) {
  case NACRE_SOURCE:
    add_product(arc, slots->source, self->one, out[0]);
    return 1;
  case NACRE_RATE:
    *rate = largest_size(arc, out[0], *rate);
    return 1;
  case NACRE_MEAN:
    if (work->with_means)
      work->findings->means[series] += integrate(self, arc, out[0], NULL);
    return 1;
  default:
    add_product(arc, slots->vector, output.kind == NACRE_FLUX ? self->r_squared : self->one,
                out[0]);
    add_product(arc, slots->vector + 1, self->r_over_sine, out[1]);
    add_product(arc, slots->vector + 2, self->r_over_sine, out[2]);
    for (int c = 0; c < 3 && output.kind == NACRE_FORCE && work->with_means; c++)
      work->findings->means[series] += integrate(self, arc, out[c], self->velocity->component[c]);
    return 3;
  }
}

// A force joins that of advection, and an emf is the first in its place.
static void use_cells(Kernels *self, const NacreCircle *arc, const CellCall *call, int number) {
  const NacreOutput output = call->kernel->shown.outputs[number];
  const bool force = output.kind == NACRE_FORCE;
  const Cell *restrict from = call->products + (ptrdiff_t)3 * number;
  Cell *restrict to = (Cell *)arc->cells + self->work->recipes->slots[output.field].vector;
  const ptrdiff_t stride = arc->stride, components = call->components;
  for (ptrdiff_t j = 0, points = arc->points; j < points; j++, to += stride, from += components)
    for (int c = 0; c < 3; c++)
      for (int v = 0; v < CELL_VECTORS; v++)
        if (force)
          to[c].vector[v] += from[c].vector[v];
        else
          to[c].vector[v] = from[c].vector[v];
  if (!force || !self->work->with_means)
    return;
  NacreCircle products = *arc;
  Lanes sine_over_r;
  products.cells = (Cell *)call->products;
  products.stride = call->components;
  for (int k = 0; k < CELL_REALS; k++)
    sine_over_r.lane[k] = 1 / self->r_over_sine.lane[k];
  for (int c = 0; c < 3; c++) {
    gather_field(&products, 3 * number + c, c ? sine_over_r : self->one, self->outputs[0]);
    self->work->findings->means[call->kernel->series[number]] +=
        integrate(self, arc, self->outputs[0], self->velocity->component[c]);
  }
}

void REAL(shell_kernels_add)(Kernels *self, const NacreCircle *arc) {
  const GridWork *work = self->work;
  const int products = work->recipes->pass.product_count;
  for (int slot = 0; slot < products; slot++)
    for (ptrdiff_t j = 0; self->unset[slot] && j < arc->points; j++)
      ((Cell *)arc->cells)[j * arc->stride + slot] = (Cell){0};
  for (const CellCall *call = self->cell_calls; call < self->cell_calls + self->cell_call_count;
       call++)
    for (int k = 0; k < call->components / 3; k++)
      use_cells(self, arc, call, k);
  double *out[NACRE_COUNT(self->outputs)];
  for (size_t k = 0; k < NACRE_COUNT(out); k++)
    out[k] = self->outputs[k];
  for (const Call *call = self->calls; call < self->calls + self->call_count; call++) {
    const NacreKernel *kernel = &call->kernel->shown;
    kernel->compute(
        &(NacrePoints){arc->points * CELL_REALS, work->time, work->shell->physics, kernel->data},
        call->in, out);
    for (int k = 0, next = 0; k < NACRE_MOST_OUTPUTS && kernel->outputs[k].kind; k++)
      next += use_output(self, arc, kernel->outputs[k], call->kernel->series[k], out + next);
  }
}
