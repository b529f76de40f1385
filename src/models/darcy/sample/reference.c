#include "models/darcy/sample/reference.h"

#include "models/darcy/field.h"
#include "models/darcy/flow/probe.h"
#include "nacre/random.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

double *darcy_reference_create(NacreRun *run, const Problem *p, Rows rows) {
  PriorSettings stated = p->prior;
  stated.expansion = stated.expansion == MULTISCALE ? GLOBAL : stated.expansion;
  stated.subdomains = 1;
  Prior *prior = darcy_prior_create(stated, rows);
  double *ln_k = darcy_field_create(run, p->grid, rows, prior, &(Kriging){0});
  darcy_prior_destroy(prior);
  return ln_k;
}

static void measure_pressures(NacreRun *run, const Problem *p, const double *ln_k) {
  Wells wells = p->survey.pressure;
  NACRE_SCOPED double *resistivity = darcy_cells_alloc(p->grid.nx * p->grid.ny);
  NACRE_SCOPED double *readings = nacre_alloc(wells.count, sizeof *readings);
  darcy_resistivity(p->grid.nx * p->grid.ny, ln_k, resistivity);
  Flow *flow = darcy_flow_create(MPI_COMM_SELF, p->grid, p->method);
  const char *failure = darcy_flow_solve(flow, resistivity, resistivity, 0);
  if (failure)
    nacre_run_fail(run, FLOW_FAILED, failure);
  Probe probe = darcy_probe_create(&flow->network, wells);
  darcy_probe_read(&probe, MPI_COMM_SELF, flow->pressure, readings);
  free(probe.taps);
  darcy_flow_destroy(flow);

  const NacreCase *c = run->input;
  double noise = nacre_case_boolean(c, "observations.add_noise") *
                 sqrt(nacre_case_real(c, "observations.noise_variance"));
  uint64_t seed = nacre_case_integer(c, "field.seed");
  for (size_t w = 0; w < wells.count; w++)
    wells.items[w].value = readings[w] + noise * nacre_random_normal(seed, DATA_NOISE, w, 0);
}

static void share(MPI_Comm comm, Wells wells) {
  MPI_Bcast(wells.items, nacre_int((int64_t)(wells.count * sizeof(Well))), MPI_BYTE, 0, comm);
}

// One rank measures, since trajectories would amplify the round-off of a split solve.
void darcy_reference_measure(NacreRun *run, Problem *p) {
  bool measures = !nacre_rank(run->comm);
  NACRE_SCOPED double *ln_k = darcy_reference_create(run, p, (Rows){0, measures ? p->grid.ny : 1});
  if (nacre_case_refused(run->input))
    return;
  for (size_t w = 0; measures && w < p->survey.permeability.count; w++) {
    Well *well = &p->survey.permeability.items[w];
    well->value = ln_k[cell_at(well->y, p->grid.ny) * p->grid.nx + cell_at(well->x, p->grid.nx)];
  }
  if (measures && p->survey.pressure.count)
    measure_pressures(run, p, ln_k);
  share(run->comm, p->survey.pressure);
  share(run->comm, p->survey.permeability);
}
