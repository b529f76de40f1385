#include "models/shell/linear/coriolis.h"

#include "models/shell/equations.h"
#include "models/shell/linear/chain.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  Chain chain;
  Mat factors;
  double complex *values; // The right side, and then the solution.
} System;

struct Coriolis {
  const Shell *shell;
  int count;
  System *systems; // For each of the rank's orders: the antisymmetric one, then the symmetric.
  double weight, *column;
  NacreMatrix mass, diffusion; // Of Z at degree 1, whose walls may turn.
  int solve_time;
};

static int order_at(const NacreLayout *layout, int position, int rank) {
  return layout->sphere.symmetry * nacre_deal_card(position, rank, layout->order_ranks);
}

// Beside the factors, the first order's matrix is there for a moment.
double shell_coriolis_memory(const NacreLayout *layout, int rank) {
  const int nr = layout->sphere.nr, lmax = layout->sphere.lmax;
  double bytes = shell_chain_bytes(nr, lmax + 1 - order_at(layout, 0, rank), 0);
  for (int k = 0; k < nacre_deal_count(layout->orders, rank, layout->order_ranks); k++) {
    const int degrees = lmax + 1 - order_at(layout, k, rank);
    bytes += 2 * (shell_chain_bytes(nr, degrees, 0) + 16.0 * nr * degrees + 24.0 * nr * nr);
  }
  return bytes;
}

Coriolis *shell_coriolis_create(const Shell *s) {
  const NacreLayout *layout = &s->layout;
  const int n = layout->rows;
  Coriolis *coriolis = nacre_alloc(1, sizeof *coriolis);
  *coriolis =
      (Coriolis){s,
                 2 * nacre_deal_count(layout->orders, layout->order_rank, layout->order_ranks),
                 .column = nacre_alloc((size_t)n * NACRE_PANEL_WIDTH, sizeof(double)),
                 .mass = nacre_matrix_create(n, n + 2),
                 .diffusion = nacre_matrix_create(n, n + 2),
                 .solve_time = nacre_timers_stage(s->run->timers, "coriolis")};
  shell_linear_terms(&s->physics, &s->operators, TOROIDAL, 1, coriolis->mass, coriolis->diffusion);
  coriolis->systems = nacre_alloc(coriolis->count, sizeof *coriolis->systems);
  for (int k = 0; k < coriolis->count; k++) {
    System *system = &coriolis->systems[k];
    system->chain =
        shell_chain_create(&s->physics, &s->operators, order_at(layout, k / 2, layout->order_rank),
                           k % 2, layout->sphere.lmax, false);
    system->values =
        nacre_alloc((size_t)system->chain.count * system->chain.stride, sizeof *system->values);
  }
  return coriolis;
}

void shell_coriolis_destroy(Coriolis *coriolis) {
  for (int k = 0; k < coriolis->count; k++) {
    shell_chain_destroy(&coriolis->systems[k].chain);
    MatDestroy(&coriolis->systems[k].factors);
    free(coriolis->systems[k].values);
  }
  free(coriolis->systems);
  free(coriolis->column);
  free(coriolis->mass.entry);
  free(coriolis->diffusion.entry);
  free(coriolis);
}

// In their natural order the factors have no fill. The matrix is not kept, which halves the memory.
static void factor(System *system, double weight) {
  Mat matrix = shell_chain_matrix(&system->chain, false);
  shell_chain_fill(&system->chain, 1, -weight, matrix);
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

static double complex *link_of(const Coriolis *coriolis, int field, int l, int m) {
  const NacreLayout *layout = &coriolis->shell->layout;
  const int position = m / layout->sphere.symmetry / layout->order_ranks;
  const System *system = &coriolis->systems[2 * position + ((l - m) % 2 == (field == TOROIDAL))];
  return system->values + (ptrdiff_t)(l - system->chain.links[0].l) * system->chain.stride;
}

void shell_coriolis_put(Coriolis *coriolis, const NacrePanel *panel, int field, const double *y) {
  const ptrdiff_t n = coriolis->mass.rows, width = panel->width;
  const double *walls = coriolis->shell->state[field] + panel->offset;
  for (ptrdiff_t k = 0; k < panel->modes && panel->l > 0; k++) {
    double complex *link = link_of(coriolis, field, panel->l, panel->m[k]);
    for (int i = 0; i < n; i++)
      link[i] = CMPLX(y[i * width + 2 * k], y[i * width + 2 * k + 1]);
    for (int i = 0; i < n && field == TOROIDAL && panel->l == 1 && panel->m[k] == 0; i++) {
      const double *row = nacre_matrix_row(coriolis->diffusion, i);
      link[i] += coriolis->weight * (row[0] * walls[0] + row[n + 1] * walls[(n + 1) * width]);
    }
  }
}

void shell_coriolis_solve(Coriolis *coriolis) {
  nacre_timers_begin(coriolis->shell->run->timers, coriolis->solve_time);
  for (const System *system = coriolis->systems; system < coriolis->systems + coriolis->count;
       system++) {
    Vec right, solution;
    VecCreateSeqWithArray(PETSC_COMM_SELF, 1, 2 * system->chain.count * system->chain.stride,
                          (double *)system->values, &solution);
    VecDuplicate(solution, &right);
    VecCopy(solution, right);
    MatSolve(system->factors, right, solution);
    VecDestroy(&right);
    VecDestroy(&solution);
  }
  nacre_timers_end(coriolis->shell->run->timers, coriolis->solve_time);
}

void shell_coriolis_get(Coriolis *coriolis, const NacrePanel *panel, int field, double *x) {
  const Operators *o = &coriolis->shell->operators;
  const ptrdiff_t n = coriolis->mass.rows, width = panel->width;
  double *column = field == POLOIDAL ? coriolis->column : x;
  memset(column, 0, n * width * sizeof *column);
  for (ptrdiff_t k = 0; k < panel->modes && panel->l > 0; k++) {
    const double complex *link = link_of(coriolis, field, panel->l, panel->m[k]);
    for (int i = 0; i < n; i++)
      memcpy(column + i * width + 2 * k, &link[i], sizeof *link);
  }
  if (field != POLOIDAL)
    return;
  nacre_matrix_apply(nacre_matrix_inner_columns(o->whole_curvature), panel->width, column, x);
  for (int i = 0; i < n; i++) { // Y = -ΔW
    const double r = o->radial.r[i + 1], k2 = panel->l * (panel->l + 1.0) / (r * r);
    for (ptrdiff_t at = i * width; at < (i + 1) * width; at++)
      x[at] = k2 * column[at] - x[at];
  }
}
