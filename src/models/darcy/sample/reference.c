#include "models/darcy/sample/reference.h"

#include "models/darcy/sample/likelihood.h"
#include "nacre/random.h"
#include "nacre/team.h"
#include "nacre/text.h"

Field darcy_reference_create(NacreCase *c, const Problem *p, Rows rows) {
  static const Kriging none = {0};
  PriorSettings stated = p->prior;
  stated.expansion = stated.expansion == MULTISCALE ? GLOBAL : stated.expansion;
  stated.subdomains = 1;
  Field field = darcy_field_create(p, stated, rows, &none);
  darcy_field_set_named(&field, c, rows);
  return field;
}

static void read_pressures(NacreRun *run, const Problem *p, const Field *field, double *readings) {
  NACRE_SCOPED double *resistivity = darcy_cells_alloc(p->grid.nx * p->grid.ny);
  darcy_resistivity(p->grid.nx * p->grid.ny, field->ln_k, resistivity);
  Stage stage = darcy_stage_create(p, MPI_COMM_SELF, p->grid, p->method);
  const char *failure = darcy_flow_solve(stage.flow, darcy_shifts(&p->unknowns, field->conditioned),
                                         resistivity, resistivity, 0);
  if (failure)
    nacre_run_fail(run, FLOW_FAILED, failure);
  darcy_probe_read(&stage.probe, readings);
  darcy_stage_clear(&stage);
}

// One rank measures, since trajectories would amplify the round-off of a split solve.
void darcy_reference_measure(NacreRun *run, Problem *p) {
  Wells wells = p->survey.all;
  NACRE_SCOPED double *readings = nacre_alloc(wells.count, sizeof *readings);
  if (!nacre_rank(run->comm)) {
    Rows all = {0, p->grid.ny};
    Field field = darcy_reference_create(run->input, p, all);
    if (p->survey.pressure.count)
      read_pressures(run, p, &field, readings);
    for (size_t w = p->survey.pressure.count; w < wells.count; w++)
      readings[w] = darcy_field_at(p, all, field.ln_k, &wells.items[w]);
    darcy_field_clear(&field);
  }
  MPI_Bcast(readings, (int)wells.count, MPI_DOUBLE, 0, run->comm);
  bool noisy = nacre_case_boolean(run->input, "observations.add_noise");
  uint64_t seed = nacre_case_integer(run->input, "field.seed");
  for (size_t w = 0; w < wells.count; w++)
    wells.items[w].value =
        readings[w] + noisy * wells.items[w].error * nacre_random_normal(seed, DATA_NOISE, w, 0);
}
