#include "models/shell/magnetic/induction.h"

#include "nacre/text.h"

#include <math.h>

// The first frequency's names are plain, and the next ones end in _2, _3 and so on.
static char *name_of(const char *quantity, int number) {
  return number ? nacre_format("induction_%s_%d", quantity, number + 1)
                : nacre_format("induction_%s", quantity);
}

// A exp(iδ), for the dipole Re(dipole × exp(iωt)). Its part across the external field is left out.
static double complex ratio(const ExternalField *external, const double complex dipole[3]) {
  double complex along = 0;
  double square = 0;
  for (int a = 0; a < 3; a++) {
    along += conj(external->vector[a]) * dipole[a];
    square += pow(cabs(external->vector[a]), 2);
  }
  return square > 0 ? -2 * along / square : 0;
}

static void set_results(NacreValues *results, int number, double complex response) {
  NACRE_SCOPED char *amplitude = name_of("amplitude", number), *phase = name_of("phase", number);
  nacre_values_set(results, amplitude, cabs(response));
  nacre_values_set(results, phase, carg(response) * 180 / M_PI);
}

void shell_put_induction_series(const Magnetic *magnetic, double time, const double dipole[3],
                                Series series) {
  for (int k = 0; k < magnetic->oscillating_count; k++) {
    const ExternalField *external = &magnetic->oscillating[k];
    const double complex value =
        2 * cexp(-I * external->angular_frequency * time) *
        ratio(external, (double complex[]){dipole[0], dipole[1], dipole[2]});
    NACRE_SCOPED char *real = name_of("in_phase", k), *imaginary = name_of("quadrature", k);
    shell_put_series(series, real, "its mean is the induced dipole in phase", "1", creal(value));
    shell_put_series(series, imaginary, "its mean is the induced dipole a quarter period ahead",
                     "1", cimag(value));
  }
}

void shell_plan_induction(const Magnetic *magnetic, NacrePlan *plan) {
  for (int k = 0; k < magnetic->oscillating_count; k++) {
    NACRE_SCOPED char *amplitude = name_of("amplitude", k), *phase = name_of("phase", k);
    nacre_plan_derived(plan, amplitude);
    nacre_plan_derived(plan, phase);
  }
}

void shell_derive_induction(const void *data, const Shell *s, const NacreValues *means,
                            NacreValues *results) {
  (void)s;
  for (int k = 0; k < ((const Magnetic *)data)->oscillating_count; k++) {
    NACRE_SCOPED char *real = name_of("in_phase", k), *imaginary = name_of("quadrature", k);
    set_results(results, k,
                CMPLX(nacre_values_get(means, real), nacre_values_get(means, imaginary)));
  }
}
