#include "models/shell/step/implicit_coriolis.h"

#include "models/shell/linear/operator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  Linear linear;
  Mat factors;
  double *values; // The right side, and then the solution.
} System;

struct Coriolis {
  const Shell *shell;
  int count;
  System *systems; // For each of the rank's orders: the antisymmetric one, then the symmetric.
  double weight, *column;
  Equation turning; // Of Z at degree 1, whose walls may turn.
  int solve_time;
};

static int order_at(const NacreLayout *layout, int position, int rank) {
  return layout->sphere.symmetry * nacre_snake_item(position, rank, layout->order_ranks);
}

// Beside the factors, one matrix is there for a moment.
double shell_coriolis_memory(const NacreLayout *layout, int rank) {
  const int nr = layout->sphere.nr, lmax = layout->sphere.lmax;
  double bytes = 0, largest = 0;
  for (int k = 0; k < nacre_snake_count(layout->orders, rank, layout->order_ranks); k++) {
    const int m = order_at(layout, k, rank);
    const double matrix = shell_linear_bytes(nr, m, lmax, 0);
    largest = fmax(largest, matrix);
    bytes += 2 * (matrix + 16.0 * nr * (lmax + 1 - m) + 24.0 * nr * nr);
  }
  return bytes + largest;
}

Coriolis *shell_coriolis_create(const Shell *s) {
  const NacreLayout *layout = &s->layout;
  const int n = layout->rows;
  Coriolis *coriolis = nacre_alloc(1, sizeof *coriolis);
  *coriolis =
      (Coriolis){s, 2 * nacre_snake_count(layout->orders, layout->order_rank, layout->order_ranks),
                 .column = nacre_alloc((size_t)n * NACRE_PANEL_WIDTH, sizeof(double)),
                 .turning = shell_equation_create(&s->operators),
                 .solve_time = nacre_timers_stage(s->run->timers, "coriolis")};
  shell_fill_equation(s->physics, &s->operators, TOROIDAL, 1, false, coriolis->turning);
  coriolis->systems = nacre_alloc(coriolis->count, sizeof *coriolis->systems);
  for (int k = 0; k < coriolis->count; k++) {
    System *system = &coriolis->systems[k];
    system->linear =
        shell_linear_create(s->physics, &s->operators, order_at(layout, k / 2, layout->order_rank),
                            k % 2, layout->sphere.lmax, false);
    system->values = nacre_alloc(shell_linear_size(&system->linear), sizeof *system->values);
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
  shell_equation_destroy(&coriolis->turning);
  free(coriolis);
}

// In their natural order the factors have no fill. The matrix is not kept, which halves the memory.
static void factor(System *system, double weight) {
  Mat matrix = shell_linear_matrix(&system->linear, false);
  shell_linear_fill(&system->linear, 1, -weight, matrix);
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

static Profile profile_of(const Coriolis *coriolis, int variable, int l, int m) {
  const NacreLayout *layout = &coriolis->shell->layout;
  const int position = m / layout->sphere.symmetry / layout->order_ranks;
  const System *system = &coriolis->systems[2 * position + ((l - m) % 2 == (variable == TOROIDAL))];
  const Tiling tiling = system->linear.tiling;
  const ptrdiff_t block = l - system->linear.blocks[0].l;
  return (Profile){system->values + block * tiling.stride * tiling.parts, tiling.parts};
}

void shell_coriolis_put(Coriolis *coriolis, const NacrePanel *panel, int variable,
                        const double *column) {
  const ptrdiff_t n = coriolis->shell->layout.rows, width = panel->width;
  const double *y = column + width;
  for (ptrdiff_t k = 0; k < panel->modes && panel->l > 0; k++) {
    const Profile right = profile_of(coriolis, variable, panel->l, panel->m[k]);
    for (int part = 0; part < right.parts; part++)
      for (ptrdiff_t i = 0; i < n; i++)
        right.values[i * right.parts + part] = y[i * width + 2 * k + part];
    for (int i = 0; i < n && variable == TOROIDAL && panel->l == 1 && panel->m[k] == 0; i++) {
      const double *row = nacre_matrix_row(coriolis->turning.terms, i);
      right.values[i] +=
          coriolis->weight * (row[0] * column[0] + row[n + 1] * column[(n + 1) * width]);
    }
  }
}

void shell_coriolis_solve(Coriolis *coriolis) {
  nacre_timers_begin(coriolis->shell->run->timers, coriolis->solve_time);
  for (const System *system = coriolis->systems; system < coriolis->systems + coriolis->count;
       system++) {
    Vec right, solution;
    VecCreateSeqWithArray(PETSC_COMM_SELF, 1, shell_linear_size(&system->linear), system->values,
                          &solution);
    VecDuplicate(solution, &right);
    VecCopy(solution, right);
    MatSolve(system->factors, right, solution);
    VecDestroy(&right);
    VecDestroy(&solution);
  }
  nacre_timers_end(coriolis->shell->run->timers, coriolis->solve_time);
}

void shell_coriolis_get(Coriolis *coriolis, const NacrePanel *panel, int variable, double *x) {
  const Operators *o = &coriolis->shell->operators;
  const ptrdiff_t n = coriolis->shell->layout.rows, width = panel->width;
  double *column = variable == POLOIDAL ? coriolis->column : x;
  memset(column, 0, n * width * sizeof *column);
  for (ptrdiff_t k = 0; k < panel->modes && panel->l > 0; k++) {
    const Profile solution = profile_of(coriolis, variable, panel->l, panel->m[k]);
    for (int part = 0; part < solution.parts; part++)
      for (ptrdiff_t i = 0; i < n; i++)
        column[i * width + 2 * k + part] = solution.values[i * solution.parts + part];
  }
  if (variable != POLOIDAL)
    return;
  nacre_matrix_apply(nacre_matrix_inner_columns(o->whole_second), panel->width, column, x);
  for (int i = 0; i < n; i++) { // Y = -ΔW
    const double r = o->radial.r[i + 1], k2 = panel->l * (panel->l + 1.0) / (r * r);
    for (ptrdiff_t at = i * width; at < (i + 1) * width; at++)
      x[at] = k2 * column[at] - x[at];
  }
}
