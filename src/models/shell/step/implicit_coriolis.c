#include "models/shell/step/implicit_coriolis.h"

#include "models/shell/linear/entries.h"
#include "models/shell/linear/flow_matrix.h"
#include "models/shell/step/implicit.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  Linear linear;
  Tiling tiling;
  Mat factors;
  double *values; // The right side, and then the solution.
} System;

// Where a wall moves: one harmonic's datum for W or Z.
typedef struct {
  Block block;
  int m, wall;
  double complex value;
} Datum;

struct Coriolis {
  const Shell *shell;
  int count;
  System *systems; // For each of the rank's orders: the antisymmetric one, then the symmetric.
  double weight, *column;
  int datum_count;
  Datum *data; // Of the solve in hand.
  bool solved;
  int solve_time;
};

static int order_at(const NacreLayout *layout, int position, int rank) {
  return layout->sphere.symmetry * nacre_snake_item(position, rank, layout->order_ranks);
}

static int size_of(const System *system) {
  return system->linear.count * system->tiling.stride * system->tiling.parts;
}

// Beside the factors, one matrix is there for a moment.
double shell_coriolis_memory(const NacreLayout *layout, int rank) {
  const int nr = layout->sphere.nr, lmax = layout->sphere.lmax;
  double bytes = 0, largest = 0;
  for (int k = 0; k < nacre_snake_count(layout->orders, rank, layout->order_ranks); k++) {
    const int m = order_at(layout, k, rank);
    const double matrix = shell_flow_matrix_bytes(nr, m, lmax);
    largest = fmax(largest, matrix);
    bytes += 2 * (matrix + 16.0 * nr * (lmax + 1 - m) + 24.0 * nr * nr);
  }
  return bytes + largest;
}

Coriolis *shell_coriolis_create(const Shell *s) {
  const NacreLayout *layout = &s->layout;
  Coriolis *coriolis = nacre_alloc(1, sizeof *coriolis);
  *coriolis =
      (Coriolis){s, 2 * nacre_snake_count(layout->orders, layout->order_rank, layout->order_ranks),
                 .column = shell_alloc_panel(layout->sphere.nr),
                 .solve_time = nacre_timers_stage(s->run->timers, "coriolis")};
  coriolis->systems = nacre_alloc(coriolis->count, sizeof *coriolis->systems);
  for (int k = 0; k < coriolis->count; k++) {
    System *system = &coriolis->systems[k];
    system->linear =
        shell_linear_create(s->physics, &s->operators, order_at(layout, k / 2, layout->order_rank),
                            k % 2, layout->sphere.lmax, false);
    system->tiling = shell_tiling(layout->rows, system->linear.m);
    system->values = nacre_alloc(size_of(system), sizeof *system->values);
  }
  return coriolis;
}

void shell_coriolis_destroy(Coriolis *coriolis) {
  for (int k = 0; k < coriolis->count; k++) {
    shell_linear_destroy(&coriolis->systems[k].linear);
    MatDestroy(&coriolis->systems[k].factors);
    free(coriolis->systems[k].values);
  }
  free(coriolis->systems);
  free(coriolis->column);
  free(coriolis->data);
  free(coriolis);
}

// In their natural order the factors have no fill. The matrix is not kept, which halves the memory.
static void factor(System *system, double weight) {
  Mat matrix = shell_flow_matrix(&system->linear, weight);
  MatFactorInfo info;
  MatFactorInfoInitialize(&info);
  info.fill = 1;
  if (!system->factors) {
    IS rows, columns;
    MatGetOrdering(matrix, MATORDERINGNATURAL, &rows, &columns);
    MatGetFactor(matrix, MATSOLVERPETSC, MAT_FACTOR_LU, &system->factors);
    MatLUFactorSymbolic(system->factors, matrix, rows, columns, &info);
    ISDestroy(&rows);
    ISDestroy(&columns);
  }
  MatLUFactorNumeric(system->factors, matrix, &info);
  MatDestroy(&matrix);
}

void shell_coriolis_factor(Coriolis *coriolis, double weight) {
  coriolis->weight = weight;
  for (int k = 0; k < coriolis->count; k++)
    factor(&coriolis->systems[k], weight);
}

// One mode of one variable, as `parts` reals for each interior radius.
typedef struct {
  double *values;
  int parts;
} Profile;

static System *system_of(const Coriolis *coriolis, int variable, int l, int m) {
  const NacreLayout *layout = &coriolis->shell->layout;
  const int position = m / layout->sphere.symmetry / layout->order_ranks;
  return &coriolis->systems[2 * position + ((l - m) % 2 == (variable == TOROIDAL))];
}

static Profile profile_in(const System *system, int l) {
  const Tiling tiling = system->tiling;
  const ptrdiff_t block = l - system->linear.blocks[0].l;
  return (Profile){system->values + block * tiling.stride * tiling.parts, tiling.parts};
}

static Profile profile_of(const Coriolis *coriolis, int variable, int l, int m) {
  return profile_in(system_of(coriolis, variable, l, m), l);
}

void shell_coriolis_put(Coriolis *coriolis, const NacrePanel *panel, int variable,
                        const double *column) {
  const ptrdiff_t n = coriolis->shell->layout.rows, width = panel->width;
  const double *y = column + width;
  coriolis->datum_count *= !coriolis->solved;
  coriolis->solved = false;
  for (ptrdiff_t k = 0; k < panel->modes && panel->l > 0; k++) {
    const Profile right = profile_of(coriolis, variable, panel->l, panel->m[k]);
    for (int part = 0; part < right.parts; part++)
      for (ptrdiff_t i = 0; i < n; i++)
        right.values[i * right.parts + part] = y[i * width + 2 * k + part];
    for (int w = INNER; w <= OUTER; w++) {
      const double *datum = column + w * (n + 1) * width + 2 * k;
      if (datum[0] != 0 || datum[1] != 0)
        NACRE_APPEND(coriolis->data, coriolis->datum_count) =
            (Datum){{variable, panel->l}, panel->m[k], w, CMPLX(datum[0], datum[1])};
    }
  }
}

// A datum is known, so its terms join the right side of its own degree and of its neighbours.
static void move_to_right(const Coriolis *coriolis, const Datum *datum) {
  const System *system = system_of(coriolis, datum->block.variable, datum->block.l, datum->m);
  const Linear *linear = &system->linear;
  NACRE_SCOPED double complex *terms = nacre_alloc(linear->start[linear->count], sizeof *terms);
  Assembly assembly = shell_assembly_create(linear, 1, -coriolis->weight);
  shell_add_datum(&assembly, datum->block, datum->wall, datum->value, terms);
  shell_assembly_destroy(&assembly);
  for (int k = 0; k < linear->count; k++) {
    const Profile right = profile_in(system, linear->blocks[k].l);
    const double *parts = (double *)(terms + linear->start[k]);
    for (ptrdiff_t i = 0; i < linear->rows; i++)
      for (int part = 0; part < right.parts; part++)
        right.values[i * right.parts + part] -= parts[2 * i + part];
  }
}

void shell_coriolis_solve(Coriolis *coriolis) {
  nacre_timers_begin(coriolis->shell->run->timers, coriolis->solve_time);
  for (int k = 0; k < coriolis->datum_count; k++)
    move_to_right(coriolis, &coriolis->data[k]);
  coriolis->solved = true;
  for (const System *system = coriolis->systems; system < coriolis->systems + coriolis->count;
       system++) {
    Vec right, solution;
    VecCreateSeqWithArray(PETSC_COMM_SELF, 1, size_of(system), system->values, &solution);
    VecDuplicate(solution, &right);
    VecCopy(solution, right);
    MatSolve(system->factors, right, solution);
    VecDestroy(&right);
    VecDestroy(&solution);
  }
  nacre_timers_end(coriolis->shell->run->timers, coriolis->solve_time);
}

void shell_coriolis_get(Coriolis *coriolis, const NacrePanel *panel, int variable, double *x) {
  const ptrdiff_t n = coriolis->shell->layout.rows, width = panel->width;
  double *whole = coriolis->column;
  double *column = variable == POLOIDAL ? whole + width : x;
  memset(column, 0, n * width * sizeof *column);
  for (ptrdiff_t k = 0; k < panel->modes && panel->l > 0; k++) {
    const Profile solution = profile_of(coriolis, variable, panel->l, panel->m[k]);
    for (int part = 0; part < solution.parts; part++)
      for (ptrdiff_t i = 0; i < n; i++)
        column[i * width + 2 * k + part] = solution.values[i * solution.parts + part];
  }
  if (variable != POLOIDAL)
    return;
  memset(whole, 0, width * sizeof *whole);
  memset(whole + (n + 1) * width, 0, width * sizeof *whole);
  for (const Datum *d = coriolis->data; d < coriolis->data + coriolis->datum_count; d++) {
    const int mode = d->block.variable == POLOIDAL ? shell_find_mode(panel, d->block.l, d->m) : -1;
    if (mode >= 0)
      memcpy(whole + d->wall * (n + 1) * width + mode, &d->value, sizeof d->value);
  }
  shell_vorticity_of(coriolis->shell, panel, whole, x, NULL);
}
