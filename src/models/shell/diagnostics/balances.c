#include "models/shell/diagnostics/balances.h"

#include "models/shell/diagnostics/force_spectra.h"
#include "models/shell/diagnostics/heat_transport.h"
#include "models/shell/diagnostics/measure.h"
#include "models/shell/diagnostics/pressure.h"
#include "models/shell/diagnostics/zonal_budget.h"
#include "models/shell/step/stepper.h"
#include "models/shell/terms/given_flow.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// A sample costs about four stages of a step, and the averages take every tenth step.
enum { STAGES_BETWEEN_SAMPLES = 200, STEPS_BETWEEN_AVERAGES = 10 };

typedef struct {
  const char *name, *axis; // The first is its key, under output.
  int (*quantities)(const Physics *physics);
  void (*write)(const Shell *s, const double *const *means, NacreFile *file);
} Balance;

static const Balance balances[DETAILS] = {
    [FORCE_BALANCE] = {"force_balance", "force_quantity", shell_force_quantities,
                       shell_write_force_spectra},
    [ENERGY_TRANSFER] = {"energy_transfer", "power_quantity", shell_force_count,
                         shell_write_power_spectra},
    [ZONAL_BUDGET] = {"zonal_budget", "budget_quantity", shell_zonal_budget_quantities,
                      shell_write_zonal_budget},
    [HEAT_TRANSPORT] = {"heat_transport", "transport_quantity", shell_transport_quantities,
                        shell_write_transport}};

static bool is_on(const NacreCase *c, int detail) {
  const char *name = balances[detail].name;
  return nacre_case_has(c, "output.%s", name) && nacre_case_boolean(c, "output.%s", name);
}

static bool needs_forces(const NacreCase *c) {
  return is_on(c, FORCE_BALANCE) || is_on(c, ENERGY_TRANSFER) || is_on(c, ZONAL_BUDGET);
}

// The others are spectra, as (degree, quantity).
static bool is_zonal(int detail) {
  return detail >= ZONAL_BUDGET;
}

void shell_check_balances(NacreCase *c) {
  if (nacre_case_has(c, "output.force_margin") && !is_on(c, FORCE_BALANCE))
    nacre_case_refuse(c, "output.force_margin", "has no effect without output.force_balance: true");
  if (nacre_case_has(c, "output.balance_every") && !needs_forces(c) && !is_on(c, HEAT_TRANSPORT) &&
      !nacre_case_has(c, "output.fields"))
    nacre_case_refuse(c, "output.balance_every",
                      "has no effect without a balance or output.fields");
  for (int k = FORCE_BALANCE; k <= ZONAL_BUDGET && shell_flow_is_given(c); k++) {
    NACRE_SCOPED char *key = nacre_format("output.%s", balances[k].name);
    if (is_on(c, k))
      nacre_case_refuse(c, key, "no force acts on a flow that physics.flow gives");
  }
}

void shell_plan_balances(const NacreCase *c, const Physics *physics, NacrePlan *plan) {
  if (is_on(c, FORCE_BALANCE))
    shell_plan_force_sizes(physics, plan);
}

double shell_balances_memory(const NacreCase *c, const Physics *physics,
                             const NacreLayout *layout) {
  double doubles = 0;
  for (int k = FORCE_BALANCE; k < DETAILS; k++)
    if (is_on(c, k))
      doubles += (balances[k].quantities(physics) + 1.0) *
                 (is_zonal(k) ? nacre_layout_degree_count(layout, 0) * layout->sphere.nr
                              : layout->sphere.lmax + 1);
  return sizeof(double) * NACRE_AVERAGE_COPIES * doubles +
         needs_forces(c) * shell_force_fields(physics) * nacre_layout_load(layout, 0).field_bytes;
}

NacreArray shell_describe_balance(const Shell *s, int detail) {
  const Balance *balance = &balances[detail];
  const NacreAxis quantity = {balance->axis, balance->quantities(s->physics) + 1, NULL, "quantity",
                              "1"};
  // Under another name, the sums for a new margin start afresh.
  const char *name = detail == FORCE_BALANCE ? shell_keep_text(s->physics, "%s_%.9g", balance->name,
                                                               shell_force_margin(s))
                                             : balance->name;
  NacreArray array = is_zonal(detail) ? shell_zonal_array(s, name, quantity)
                                      : shell_whole_array(s, name, shell_degree_axis(s), quantity);
  array.weighted = true;
  if (!is_on(s->run->input, detail))
    array.axes[0].size = 0, array.box_count = 0;
  return array;
}

// Multiples of the golden ratio choose the steps evenly, whatever the averages' own stride is, and
// keep in phase with no wave.
double shell_sample_weight(const Shell *s) {
  const NacreCase *c = s->run->input;
  const int usual = STAGES_BETWEEN_SAMPLES / STEPS_BETWEEN_AVERAGES / shell_scheme(c)->stages;
  const double every = nacre_case_number_or(c, "output.balance_every",
                                            shell_forcing_frequency(s->physics) > 0 ? 1 : usual);
  const uint64_t fraction = (uint64_t)s->run->step * UINT64_C(0x9e3779b97f4a7c15);
  return ldexp((double)(fraction >> 11), -53) * every < 1 ? every : 0;
}

// Where the weights start in this rank's part of a balance, or -1. A zonal one has nr of them.
static ptrdiff_t find_weights(const NacreArray *array) {
  const int64_t radii = array->dimensions == 3 ? array->axes[2].size : 1;
  for (size_t k = 0; k < array->box_count; k++)
    if (array->boxes[k].start[0] == 0)
      return ((ptrdiff_t)(k + 1) * array->axes[1].size - 1) * radii;
  return -1;
}

static void sample_forces(const Shell *s, double *const *details, const bool *wanted) {
  const int degrees = s->layout.sphere.lmax + 1, nr = s->layout.sphere.nr;
  Forces *forces = shell_evaluate_forces(s, true);
  Bulk bulk = shell_bulk_create(s);
  int size[DETAILS];
  double *sums[DETAILS], *zonal = details[ZONAL_BUDGET];
  for (int k = FORCE_BALANCE; k < DETAILS; k++)
    size[k] = (int)shell_detail_array(s, k)->axes[1].size;
  for (int k = FORCE_BALANCE; !is_zonal(k); k++)
    sums[k] = nacre_alloc((size_t)degrees * size[k], sizeof(double));
  FOR_PANELS(panel, s) {
    const ptrdiff_t l = panel->l;
    shell_find_forces(s, panel, forces);
    shell_find_pressure(s, panel, forces);
    if (wanted[ZONAL_BUDGET] && panel->m[0] == 0) {
      shell_keep_zonal_forces(s, panel, forces, zonal);
      zonal += (ptrdiff_t)size[ZONAL_BUDGET] * nr;
    }
    if (wanted[ENERGY_TRANSFER])
      shell_add_force_powers(s, panel, forces, sums[ENERGY_TRANSFER] + l * size[ENERGY_TRANSFER]);
    if (wanted[FORCE_BALANCE])
      shell_add_force_squares(s, panel, forces, &bulk,
                              sums[FORCE_BALANCE] + l * size[FORCE_BALANCE]);
  }
  for (int k = FORCE_BALANCE; !is_zonal(k); k++) {
    if (wanted[k])
      MPI_Reduce(sums[k], details[k], degrees * size[k], MPI_DOUBLE, MPI_SUM, 0, s->run->comm);
    free(sums[k]);
  }
  shell_bulk_destroy(&bulk);
}

static void sample(const Shell *s, double *const *details, const bool *wanted, double weight) {
  if (wanted[HEAT_TRANSPORT])
    shell_sample_transport(s, details[HEAT_TRANSPORT]);
  if (wanted[FORCE_BALANCE] || wanted[ENERGY_TRANSFER] || wanted[ZONAL_BUDGET])
    sample_forces(s, details, wanted);
  for (int k = FORCE_BALANCE; k < DETAILS; k++) {
    const NacreArray *array = shell_detail_array(s, k);
    const ptrdiff_t first = find_weights(array);
    for (int i = 0; wanted[k] && first >= 0 && i < (is_zonal(k) ? s->layout.sphere.nr : 1); i++)
      details[k][first + i] = 1;
    for (size_t at = 0, size = nacre_array_local_size(array); wanted[k] && at < size; at++)
      details[k][at] *= weight;
  }
}

void shell_sample_balances(const Shell *s, double *const *details) {
  const double weight = shell_sample_weight(s);
  bool wanted[DETAILS] = {0};
  for (int k = FORCE_BALANCE; k < DETAILS; k++)
    wanted[k] = shell_detail_array(s, k)->axes[0].size > 0;
  if (weight > 0)
    sample(s, details, wanted, weight);
}

// Collective. A balance's mean, released with free(), or NULL if the window has no sample of it.
static double *divide_by_weight(const Shell *s, const double *const *means, int detail) {
  const NacreArray *array = shell_detail_array(s, detail);
  const ptrdiff_t first = find_weights(array);
  double weight = first < 0 ? 0 : means[detail][first];
  MPI_Allreduce(MPI_IN_PLACE, &weight, 1, MPI_DOUBLE, MPI_SUM, s->run->comm);
  if (!(weight > 0))
    return NULL;
  const size_t size = nacre_array_local_size(array);
  double *mean = nacre_alloc(size, sizeof *mean);
  for (size_t at = 0; at < size; at++)
    mean[at] = means[detail][at] / weight;
  return mean;
}

void shell_derive_balances(const Shell *s, const double *const *means, NacreValues *results) {
  if (!is_on(s->run->input, FORCE_BALANCE))
    return;
  NACRE_SCOPED double *squares = divide_by_weight(s, means, FORCE_BALANCE);
  if (squares && shell_detail_array(s, FORCE_BALANCE)->box_count)
    shell_derive_force_sizes(s, squares, results);
}

void shell_write_balances(const Shell *s, const double *const *means, NacreFile *file) {
  double *ratios[DETAILS] = {0};
  bool unsampled[DETAILS] = {0};
  for (int k = FORCE_BALANCE; k < DETAILS; k++) {
    if (!is_on(s->run->input, k))
      continue;
    ratios[k] = divide_by_weight(s, means, k);
    unsampled[k] = !ratios[k];
    if (ratios[k])
      continue;
    ratios[k] = nacre_alloc(nacre_array_local_size(shell_detail_array(s, k)), sizeof(double));
    nacre_run_log(s->run, "output.%s has no sample in the window, so it is of the last state",
                  balances[k].name);
  }
  sample(s, ratios, unsampled, 1);
  if (unsampled[FORCE_BALANCE] && shell_detail_array(s, FORCE_BALANCE)->box_count)
    shell_derive_force_sizes(s, ratios[FORCE_BALANCE], &s->run->results);
  for (int k = FORCE_BALANCE; k < DETAILS; k++) {
    if (ratios[k])
      balances[k].write(s, (const double *const *)ratios, file);
    free(ratios[k]);
  }
}
