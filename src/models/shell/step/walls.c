// A boundary is solved by influence matrices. Each variable's solution is linear in its data, so
// the probes are q = q₀ + R z, where q₀ is what they are without offsets. That leaves a small
// system for z. Closing the walls is the same solve with a step of zero.
#include "models/shell/step/walls.h"

#include "models/shell/step/implicit.h"

#include <stdlib.h>
#include <string.h>

struct WallSolver {
  double weight;
  // For each degree and boundary, the matrix from the right sides and q₀ to z.
  NacreMatrix *solving, *closing;
  int matrix_count;
  double *data, *known; // Work space.
};

static NacreMatrix probe_row(const Shell *s, WallProbe probe) {
  const NacreMatrix matrix = s->operators.of[probe.variable].order[probe.derivative];
  return (NacreMatrix){1, matrix.columns, matrix.stride,
                       nacre_matrix_row(matrix, probe.wall * (matrix.rows - 1))};
}

// How much a probe changes with an offset. Unless `solves`, the interior stays as it is.
static double influence(const Shell *s, const NacrePanel *panel, WallProbe probe,
                        WallUnknown unknown, bool solves) {
  if (!unknown.is_offset || unknown.variable != probe.variable)
    return 0;
  const int n = s->layout.rows, datum = unknown.wall * (n + 1);
  const double *row = probe_row(s, probe).entry;
  double sum = row[datum];
  for (int i = 0; i < n && solves; i++)
    sum += row[i + 1] * nacre_matrix_row(shell_solve_matrix(s, panel, probe.variable), i)[datum];
  return sum;
}

static void invert(const Shell *s, const NacrePanel *panel, const Boundary *b, double weight,
                   NacreMatrix out) {
  const int count = b->unknown_count;
  NacreMatrix a = nacre_matrix_create(count, out.columns),
              system = nacre_matrix_create(count, count);
  b->equations(b->data, s->physics, panel->l, a);
  for (int i = 0; i < count; i++) {
    double *row = nacre_matrix_row(a, i), *entries = nacre_matrix_row(system, i);
    for (int j = 0; j < a.columns && b->unknowns[i].evolves; j++)
      row[j] *= weight;
    for (int j = 0; j < count; j++) {
      entries[j] = (i == j && b->unknowns[i].evolves) - row[j];
      for (int p = 0; p < b->probe_count; p++)
        entries[j] -=
            row[count + p] * influence(s, panel, b->probes[p], b->unknowns[j], weight > 0);
    }
    for (int j = 0; j < out.columns; j++)
      nacre_matrix_row(out, i)[j] = i == j;
  }
  nacre_matrix_divide((NacreMatrix){count, count, out.stride, out.entry}, system);
  for (int i = 0; i < count; i++)
    for (int j = 0; j < count; j++)
      for (int p = count; p < out.columns; p++)
        nacre_matrix_row(out, i)[p] += nacre_matrix_row(out, i)[j] * nacre_matrix_row(a, j)[p];
  free(a.entry);
  free(system.entry);
}

static void invert_all(const Shell *s, double weight, NacreMatrix *matrices) {
  const int count = s->physics->boundary_count;
  FOR_PANELS(panel, s)
    for (int k = 0; k < count && shell_starts_degree(s, panel); k++) {
      const Boundary *b = &s->physics->boundaries[k];
      NacreMatrix *matrix = &matrices[panel->degree * count + k];
      if (!matrix->entry)
        *matrix = nacre_matrix_create(b->unknown_count, b->unknown_count + b->probe_count);
      invert(s, panel, b, weight, *matrix);
    }
}

WallSolver *shell_wall_solver_create(const Shell *s) {
  const Physics *physics = s->physics;
  WallSolver *solver = nacre_alloc(1, sizeof *solver);
  solver->matrix_count =
      nacre_layout_degree_count(&s->layout, s->layout.radial_rank) * physics->boundary_count;
  solver->solving = nacre_alloc(2 * (size_t)solver->matrix_count, sizeof(NacreMatrix));
  solver->closing = solver->solving + solver->matrix_count;
  int known = 0;
  for (int k = 0; k < physics->boundary_count; k++)
    known += physics->boundaries[k].unknown_count + physics->boundaries[k].probe_count;
  solver->data = shell_alloc_panel(physics->imposed_rows);
  solver->known = shell_alloc_panel(known);
  invert_all(s, 0, solver->closing);
  return solver;
}

void shell_wall_solver_destroy(WallSolver *solver) {
  for (int k = 0; k < 2 * solver->matrix_count; k++)
    free(solver->solving[k].entry);
  free(solver->solving);
  free(solver->data);
  free(solver->known);
  free(solver);
}

void shell_wall_solver_factor(const Shell *s, double weight) {
  s->wall_solver->weight = weight;
  invert_all(s, weight, s->wall_solver->solving);
}

const double *shell_wall_data(const Shell *s, const NacrePanel *panel, double time) {
  const Physics *physics = s->physics;
  double *imposed = shell_rows(s, s->imposed, physics->imposed_rows, panel), *data = imposed;
  for (const WallWave *wave = physics->waves; wave < physics->waves + physics->wave_count; wave++) {
    const int mode = shell_find_mode(panel, wave->l, wave->m);
    if (mode < 0)
      continue;
    if (data == imposed)
      data = memcpy(s->wall_solver->data, imposed,
                    sizeof *data * physics->imposed_rows * panel->width);
    const double complex value = wave->amplitude * cexp(-I * wave->angular_frequency * time);
    data[wave->row * panel->width + mode] += creal(value);
    data[wave->row * panel->width + mode + 1] += wave->m ? cimag(value) : 0;
  }
  return data;
}

void shell_give_data(const Shell *s, const NacrePanel *panel, int variable, const double *data,
                     double *column) {
  const size_t width = panel->width;
  data += s->physics->variables[variable].datum * width;
  memcpy(column, data, width * sizeof *data);
  memcpy(column + (s->layout.rows + 1) * width, data + width, width * sizeof *data);
}

static void add_offset(const Shell *s, const NacrePanel *panel, WallUnknown unknown, bool solves,
                       const double *restrict offset, double *restrict column) {
  const ptrdiff_t n = s->layout.rows, width = panel->width, datum = unknown.wall * (n + 1);
  const NacreMatrix solve = shell_solve_matrix(s, panel, unknown.variable);
  for (int k = 0; k < width; k++)
    column[datum * width + k] += offset[k];
  for (int i = 0; i < n && solves; i++) {
    const double response = nacre_matrix_row(solve, i)[datum];
    for (int k = 0; k < width; k++)
      column[(i + 1) * width + k] += response * offset[k];
  }
}

// Without `columns`, it closes the state.
static void solve(const Shell *s, const NacrePanel *panel, const double *data, const double *right,
                  double *const *columns, double *unknowns) {
  const WallSolver *solver = s->wall_solver;
  const ptrdiff_t width = panel->width, count = s->physics->boundary_count;
  const double weight = columns ? solver->weight : 0;
  const NacreMatrix *matrix = (columns ? solver->solving : solver->closing) + panel->degree * count;
  for (const Boundary *b = s->physics->boundaries; b < s->physics->boundaries + count; b++) {
    const double *forcing = data + b->first_imposed * width,
                 *before = right + b->first_unknown * width;
    double *z = unknowns + b->first_unknown * width;
    for (int j = 0; j < b->unknown_count; j++)
      for (ptrdiff_t at = j * width; at < (j + 1) * width; at++)
        solver->known[at] =
            b->unknowns[j].evolves ? before[at] + weight * forcing[at] : forcing[at];
    for (int p = 0; p < b->probe_count; p++) {
      const int v = b->probes[p].variable;
      nacre_matrix_apply(probe_row(s, b->probes[p]), panel->width,
                         columns ? columns[v] : shell_column(s, v, panel),
                         solver->known + (b->unknown_count + p) * width);
    }
    nacre_matrix_apply(*matrix++, panel->width, solver->known, z);
    for (ptrdiff_t at = 0; b->only_rotation && at < b->unknown_count * width; at++)
      z[at] = at % width == shell_find_mode(panel, 1, 0) ? z[at] : 0;
    for (int j = 0; j < b->unknown_count; j++) {
      const int v = b->unknowns[j].variable;
      if (b->unknowns[j].is_offset)
        add_offset(s, panel, b->unknowns[j], columns, z + j * width,
                   columns ? columns[v] : shell_column(s, v, panel));
    }
  }
}

void shell_solve_boundaries(const Shell *s, const NacrePanel *panel, const double *data,
                            const double *right, double *const *columns, double *unknowns) {
  solve(s, panel, data, right, columns, unknowns);
}

void shell_close_walls(const Shell *s, const NacrePanel *panel, double time) {
  const double *data = shell_wall_data(s, panel, time);
  for (int v = 0; v < s->physics->variable_count; v++)
    shell_give_data(s, panel, v, data, shell_column(s, v, panel));
  double *unknowns = shell_rows(s, s->on_walls, s->physics->wall_unknowns, panel);
  solve(s, panel, data, unknowns, NULL, unknowns);
}
