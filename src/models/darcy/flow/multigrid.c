// Each level keeps every other line of cells along the axis where they are closest, interpolates
// the rest from its own equations, and has the Galerkin operator. That copes with any grid size,
// with stretched cells and with jumps in permeability, none of which a DMDA's own coarsening does.
#include "models/darcy/flow/multigrid.h"

#include "nacre/lattice/dmda.h"
#include "nacre/team.h"

#include <petscksp.h>

enum { MOST_LEVELS = 64, COARSEST_CELLS = 256, LEAST_ROWS = 4 };
static const double TOLERANCE = 1e-12;

typedef struct {
  Grid grid;
  Rows rows;
  bool halves_x;             // On the way to the next level. Otherwise it halves y.
  Mat matrix, interpolation; // From the next level.
} Level;

struct Multigrid {
  MPI_Comm comm;
  const Network *network;
  NacreRun *watched;
  DM dmda;
  KSP ksp;
  Vec source, pressure, ghosted;
  int level_count;
  Level levels[MOST_LEVELS]; // The finest first.
};

NacrePartition darcy_partition(Grid grid, int ranks) {
  NacreLatticeShape shape = {{grid.ny, grid.nx}, {1, 1}, .least = {LEAST_ROWS, grid.nx}};
  return nacre_partition(&shape, ranks);
}

Rows darcy_own_rows(Grid grid, MPI_Comm comm) {
  NacrePartition partition = darcy_partition(grid, nacre_ranks(comm));
  NacreBox box = nacre_partition_box(&partition, nacre_rank(comm));
  return (Rows){box.start[0], box.start[0] + box.count[0]};
}

static int plan_levels(Level *levels, double aspect) {
  int count = 1;
  for (Level *l = levels; l->grid.nx * l->grid.ny > COARSEST_CELLS; l++, count++) {
    double coarsened =
        (double)(l->grid.nx * levels->grid.ny) / (double)(l->grid.ny * levels->grid.nx);
    l->halves_x = l->grid.ny == 1 || (l->grid.nx > 1 && aspect * coarsened >= 1 - 1e-12);
    l[1] = (Level){l->grid, l->rows};
    if (l->halves_x)
      l[1].grid.nx = (l->grid.nx + 1) / 2;
    else {
      l[1].grid.ny = (l->grid.ny + 1) / 2;
      l[1].rows = (Rows){(l->rows.first + 1) / 2, (l->rows.end + 1) / 2};
    }
  }
  return count;
}

// With whole rows on each rank, PETSc's numbering of the cells is the natural one.
static void assemble(const Network *n, Mat matrix) {
  PetscInt nx = (PetscInt)n->grid.nx, row = (PetscInt)n->rows.first * nx;
  for (int64_t j = n->rows.first; j < n->rows.end; j++)
    for (int64_t i = 0, c = cell_index(n, 0, j); i < nx; i++, c++, row++) {
      PetscInt columns[] = {row - nx, i ? row - 1 : -1, row, i + 1 < nx ? row + 1 : -1,
                            j + 1 < n->grid.ny ? row + nx : -1}; // Negative ones are ignored.
      double values[] = {-n->south[c], -n->west[c], total_conductance(n, c), -n->west[c + 1],
                         -n->south[c + n->stride]};
      MatSetValues(matrix, 1, &row, 5, columns, values, INSERT_VALUES);
    }
  MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY);
  MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY);
}

// Solves a dropped cell's equation as if the error were constant across the axis that is halved.
static void weigh_neighbours(const Level *l, PetscInt i, PetscInt j, double weights[2]) {
  PetscInt nx = (PetscInt)l->grid.nx, row = j * nx + i, count;
  const PetscInt *columns;
  const double *values;
  double sums[3] = {0};
  MatGetRow(l->matrix, row, &count, &columns, &values);
  for (PetscInt k = 0; k < count; k++)
    sums[1 + (l->halves_x ? columns[k] % nx - i : columns[k] / nx - j)] += values[k];
  MatRestoreRow(l->matrix, row, &count, &columns, &values);
  weights[0] = -sums[0] / sums[1];
  weights[1] = -sums[2] / sums[1];
}

static void coarsen(MPI_Comm comm, Level *l) {
  Level *next = l + 1;
  PetscInt nx = (PetscInt)l->grid.nx, next_nx = (PetscInt)next->grid.nx;
  if (!l->interpolation)
    MatCreateAIJ(comm, nx * (PetscInt)row_count(l->rows), next_nx * (PetscInt)row_count(next->rows),
                 PETSC_DETERMINE, PETSC_DETERMINE, 2, NULL, l->halves_x ? 0 : 2, NULL,
                 &l->interpolation);
  for (PetscInt j = (PetscInt)l->rows.first; j < l->rows.end; j++)
    for (PetscInt i = 0; i < nx; i++) {
      PetscInt row = j * nx + i, line = l->halves_x ? i : j;
      PetscInt before = l->halves_x ? j * next_nx + i / 2 : j / 2 * nx + i;
      PetscInt columns[] = {before, before + (l->halves_x ? 1 : nx)};
      double weights[2] = {1};
      if (line % 2)
        weigh_neighbours(l, i, j, weights);
      bool between = line % 2 && line + 1 < (l->halves_x ? nx : l->grid.ny);
      MatSetValues(l->interpolation, 1, &row, 1 + between, columns, weights, INSERT_VALUES);
    }
  MatAssemblyBegin(l->interpolation, MAT_FINAL_ASSEMBLY);
  MatAssemblyEnd(l->interpolation, MAT_FINAL_ASSEMBLY);
  MatPtAP(l->matrix, l->interpolation, next->matrix ? MAT_REUSE_MATRIX : MAT_INITIAL_MATRIX, 1,
          &next->matrix);
}

// Ends the iteration, by allowing it no further steps, once the run is told to stop.
static PetscErrorCode watch(KSP ksp, PetscInt iteration, PetscReal norm, void *context) {
  (void)iteration, (void)norm;
  const Multigrid *m = context;
  if (m->watched && nacre_run_stopping(m->watched))
    KSPSetTolerances(ksp, TOLERANCE, PETSC_DEFAULT, PETSC_DEFAULT, 1);
  return 0;
}

// Nacre's choices come first, so that PETSc's options can overrule them.
static void configure(Multigrid *m) {
  PC pc;
  PetscInt levels = plan_levels(m->levels, m->network->aspect), wanted = levels;
  PetscOptionsGetInt(NULL, NULL, "-pc_mg_levels", &wanted, NULL);
  levels = PetscMax(1, PetscMin(levels, wanted));
  KSPSetType(m->ksp, KSPCG);
  KSPSetTolerances(m->ksp, TOLERANCE, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT);
  KSPMonitorSet(m->ksp, watch, m, NULL);
  KSPGetPC(m->ksp, &pc);
  PCSetType(pc, PCMG);
  PCMGSetLevels(pc, levels, NULL);
  for (PetscInt level = 1; level < levels; level++) {
    KSP smoother;
    PCMGGetSmoother(pc, level, &smoother);
    KSPSetType(smoother, KSPRICHARDSON); // With PCMG's own choice, symmetric Gauss-Seidel.
    KSPSetTolerances(smoother, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, 1);
  }
  KSPSetFromOptions(m->ksp);
  PetscBool is_multigrid;
  PetscObjectTypeCompare((PetscObject)pc, PCMG, &is_multigrid);
  m->level_count = is_multigrid ? (int)levels : 1;
  if (is_multigrid)
    PCMGSetLevels(pc, levels, NULL); // In case the option asked for more than the grid has.
}

Multigrid *darcy_multigrid_create(MPI_Comm comm, const Network *network) {
  Multigrid *m = nacre_alloc(1, sizeof *m);
  NacrePartition partition = darcy_partition(network->grid, nacre_ranks(comm));
  *m = (Multigrid){comm, network,
                   .dmda = nacre_partition_create_dmda(&partition, comm, DMDA_STENCIL_STAR),
                   .levels = {{network->grid, network->rows}}};
  DMCreateMatrix(m->dmda, &m->levels[0].matrix);
  MatSetOption(m->levels[0].matrix, MAT_SPD, PETSC_TRUE);
  DMCreateGlobalVector(m->dmda, &m->source);
  DMCreateGlobalVector(m->dmda, &m->pressure);
  DMCreateLocalVector(m->dmda, &m->ghosted);
  KSPCreate(comm, &m->ksp);
  configure(m);
  return m;
}

void darcy_multigrid_destroy(Multigrid *m) {
  if (!m)
    return;
  KSPDestroy(&m->ksp);
  for (int level = 0; level < m->level_count; level++) {
    MatDestroy(&m->levels[level].matrix);
    MatDestroy(&m->levels[level].interpolation);
  }
  VecDestroy(&m->source);
  VecDestroy(&m->pressure);
  VecDestroy(&m->ghosted);
  DMDestroy(&m->dmda);
  free(m);
}

bool darcy_multigrid_prepare(Multigrid *m, NacreRun *watched) {
  m->watched = watched;
  PC pc;
  KSPGetPC(m->ksp, &pc);
  assemble(m->network, m->levels[0].matrix);
  KSPSetOperators(m->ksp, m->levels[0].matrix, m->levels[0].matrix);
  for (int level = m->level_count - 1; level > 0; level--) { // PETSc counts from the coarsest.
    Level *l = &m->levels[m->level_count - 1 - level];
    KSP below;
    if (watched && nacre_run_stopping(watched))
      return false;
    coarsen(m->comm, l);
    PCMGSetInterpolation(pc, level, l->interpolation);
    PCMGGetSmoother(pc, level - 1, &below);
    KSPSetOperators(below, l[1].matrix, l[1].matrix);
  }
  return true;
}

const char *darcy_multigrid_solve(Multigrid *m, const double *source, double *pressure,
                                  int *iterations) {
  const Network *n = m->network;
  double *array;
  VecGetArray(m->source, &array);
  for (int64_t j = n->rows.first, nx = n->grid.nx; j < n->rows.end; j++)
    PetscArraycpy(array + (j - n->rows.first) * nx, source + cell_index(n, 0, j), nx);
  VecRestoreArray(m->source, &array);
  VecZeroEntries(m->pressure);
  KSPSolve(m->ksp, m->source, m->pressure);

  DMGlobalToLocal(m->dmda, m->pressure, INSERT_VALUES, m->ghosted);
  Rows rows = with_neighbours(n->rows, n->grid);
  VecGetArray(m->ghosted, &array);
  for (int64_t j = rows.first, nx = n->grid.nx; j < rows.end; j++)
    PetscArraycpy(pressure + cell_index(n, 0, j), array + (j - rows.first) * nx, nx);
  VecRestoreArray(m->ghosted, &array);

  PetscInt count;
  KSPConvergedReason reason;
  KSPGetIterationNumber(m->ksp, &count);
  KSPGetConvergedReason(m->ksp, &reason);
  *iterations = (int)count;
  return reason < 0 ? KSPConvergedReasons[reason] : NULL;
}
