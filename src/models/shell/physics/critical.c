#include "models/shell/physics/critical.h"

static double multiple_of_critical(const NacreCase *c) {
  return nacre_case_number_or(c, "physics.rayleigh_over_critical", 0);
}

void shell_use_critical(NacreRun *run, Physics *physics, double critical) {
  const double multiple = multiple_of_critical(run->input);
  if (multiple == 0)
    return;
  physics->critical = critical;
  physics->rayleigh[THERMAL] = multiple * critical;
  nacre_run_log(run, "Ra = %.9g, which is %g times the critical one.", multiple * critical,
                multiple);
}

void shell_plan_critical(const NacreCase *c, NacrePlan *plan) {
  if (multiple_of_critical(c) > 0)
    nacre_plan_result(plan, "rayleigh rayleigh_critical");
}

void shell_report_critical(NacreRun *run, const Physics *physics) {
  if (physics->critical == 0)
    return;
  nacre_values_set(&run->results, "rayleigh", physics->rayleigh[THERMAL]);
  nacre_values_set(&run->results, "rayleigh_critical", physics->critical);
}
