#include "core/evolution/stepper.h"

#include <float.h>
#include <math.h>

// A change of step makes a model refactor its matrices, so the step rests while it lies between
// LOWEST and all of the limit, and otherwise goes to the middle of that band.
static const double LOWEST = 0.85, TARGET = 0.93, COLLAPSE = 1e-7;

double nacre_stepper_time(const NacreStepper *stepper) {
  return fma(stepper->count, stepper->dt, stepper->anchor); // One rounding, on every compiler.
}

double nacre_stepper_time_before(const NacreStepper *stepper) {
  return fma(stepper->count - 1, stepper->dt, stepper->anchor);
}

static double round_off(const NacreStepper *stepper, double dt) {
  return 1e-9 * dt + 8 * DBL_EPSILON * nacre_stepper_time(stepper);
}

double nacre_stepper_remaining(const NacreStepper *stepper) {
  double remaining = stepper->end - nacre_stepper_time(stepper);
  return fabs(remaining) <= round_off(stepper, stepper->dt) ? 0 : remaining;
}

bool nacre_stepper_collapsed(const NacreStepper *stepper, double limit) {
  double usual = stepper->fixed > 0 ? stepper->dt : stepper->largest;
  return !(limit > COLLAPSE * usual && limit > 16 * DBL_EPSILON * nacre_stepper_time(stepper));
}

static double nominal_step(const NacreStepper *stepper, double limit) {
  if (stepper->fixed > 0)
    return stepper->fixed;
  bool rests = stepper->nominal >= LOWEST * limit && stepper->nominal <= limit;
  return fmin(rests ? stepper->nominal : TARGET * limit, stepper->bound);
}

// Shares what is left between the last two steps, so that neither is a sliver.
static double landing_step(const NacreStepper *stepper, double dt) {
  double remaining = nacre_stepper_remaining(stepper), slack = round_off(stepper, dt);
  if (remaining >= 2 * dt - slack || fabs(remaining - dt) <= slack)
    return dt;
  if (remaining > dt)
    return remaining / 2;
  return fabs(remaining - stepper->dt) <= round_off(stepper, stepper->dt) ? stepper->dt : remaining;
}

double nacre_stepper_advance(NacreStepper *stepper, double limit) {
  double nominal = nominal_step(stepper, limit);
  if (isinf(nominal))
    return INFINITY;
  double dt = landing_step(stepper, nominal);
  if (dt != stepper->dt) {
    stepper->anchor = nacre_stepper_time(stepper);
    stepper->count = 0;
    stepper->dt = dt;
  }
  stepper->count++;
  stepper->nominal = nominal;
  stepper->largest = fmax(stepper->largest, dt);
  return dt;
}

void nacre_stepper_save(const NacreStepper *stepper, NacreFile *checkpoint) {
  nacre_file_set_number(checkpoint, "core_dt", stepper->dt);
  nacre_file_set_number(checkpoint, "core_dt_nominal", stepper->nominal);
  nacre_file_set_number(checkpoint, "core_dt_largest", stepper->largest);
  nacre_file_set_number(checkpoint, "core_dt_since", stepper->anchor);
  nacre_file_set_number(checkpoint, "core_dt_count", stepper->count);
}

void nacre_stepper_load(NacreStepper *stepper, NacreFile *checkpoint) {
  stepper->dt = nacre_file_number(checkpoint, "core_dt");
  stepper->nominal = nacre_file_number(checkpoint, "core_dt_nominal");
  stepper->largest = nacre_file_number(checkpoint, "core_dt_largest");
  stepper->anchor = nacre_file_number(checkpoint, "core_dt_since");
  stepper->count = nacre_file_number(checkpoint, "core_dt_count");
}
