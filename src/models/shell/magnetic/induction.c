#include "models/shell/magnetic/induction.h"

#include "models/shell/linear/mode.h"
#include "models/shell/magnetic/gauss.h"
#include "nacre/text.h"

#include <math.h>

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
  NACRE_SCOPED char *amplitude = shell_numbered("induction_amplitude", number),
                    *phase = shell_numbered("induction_phase", number);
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
    NACRE_SCOPED char *real = shell_numbered("induction_in_phase", k),
                      *imaginary = shell_numbered("induction_quadrature", k);
    shell_put_series(series, real, "its mean is the induced dipole in phase", "1", creal(value));
    shell_put_series(series, imaginary, "its mean is the induced dipole a quarter period ahead",
                     "1", cimag(value));
  }
}

void shell_plan_induction(const Magnetic *magnetic, NacrePlan *plan) {
  for (int k = 0; k < magnetic->oscillating_count; k++) {
    NACRE_SCOPED char *amplitude = shell_numbered("induction_amplitude", k),
                      *phase = shell_numbered("induction_phase", k);
    nacre_plan_derived(plan, amplitude);
    nacre_plan_derived(plan, phase);
  }
}

void shell_derive_induction(const void *data, const Shell *s, const NacreValues *means,
                            NacreValues *results) {
  (void)s;
  for (int k = 0; k < ((const Magnetic *)data)->oscillating_count; k++) {
    NACRE_SCOPED char *real = shell_numbered("induction_in_phase", k),
                      *imaginary = shell_numbered("induction_quadrature", k);
    set_results(results, k,
                CMPLX(nacre_values_get(means, real), nacre_values_get(means, imaginary)));
  }
}

// ---- The linear response.

// A wave's g - ih at time 0. Above order 0, half of its profile is the harmonic's coefficient.
static double complex gauss_of(const Magnetic *magnetic, const Physics *physics, const Mode *wave,
                               int l) {
  const int m = wave->sector.m;
  if (!wave->numbers || l < m || l > wave->sector.lmax)
    return 0;
  return shell_gauss_factor(magnetic, physics, l, m) / (m ? 2 : 1) *
         shell_mode_profile(wave, magnetic->variable, 0, l)[wave->sector.nr - 1];
}

// Sums the waves of one frequency, which go as exp(-iwt) with w of either sign. With `any`, all
// that oscillate have it.
static int find_dipole(const Magnetic *magnetic, const Physics *physics, int count,
                       const Mode *waves, double frequency, bool any, double complex dipole[3]) {
  int found = 0;
  for (const Mode *wave = waves; wave < waves + count; wave++) {
    const double w = -cimag(wave->value);
    if (w == 0 || (!any && fabs(fabs(w) - frequency) > 1e-9 * frequency))
      continue;
    const double complex g = gauss_of(magnetic, physics, wave, 1);
    const double complex parts[] = {wave->sector.m ? g : 0, wave->sector.m ? I * g : 0,
                                    wave->sector.m ? 0 : g};
    for (int a = 0; a < 3; a++)
      dipole[a] += w > 0 ? conj(parts[a]) : parts[a];
    found++;
  }
  return found;
}

// Over time and the surface, B² has the mean Σ (l + 1)(g² + h²).
static double surface_field(const Magnetic *magnetic, const Physics *physics, int count,
                            const Mode *waves) {
  double sum = 0;
  for (const Mode *wave = waves; wave < waves + count; wave++)
    for (int l = 1; l <= wave->sector.lmax; l++) {
      const double complex g = gauss_of(magnetic, physics, wave, l);
      sum += (l + 1) * (wave->sector.m            ? pow(cabs(g), 2)
                        : cimag(wave->value) != 0 ? pow(cabs(g), 2) / 2
                                                  : pow(creal(g), 2));
    }
  return shell_gauss_unit(magnetic) * sqrt(sum);
}

// In a scan, there is one frequency, and it is not the case's own.
void shell_respond_magnetic(const void *data, const Physics *physics, int count, const Mode *waves,
                            NacreValues *results) {
  const Magnetic *magnetic = data;
  for (int k = 0; k < magnetic->oscillating_count; k++) {
    const ExternalField *external = &magnetic->oscillating[k];
    double complex dipole[3] = {0};
    if (!find_dipole(magnetic, physics, count, waves, external->angular_frequency, false, dipole))
      find_dipole(magnetic, physics, count, waves, 0, true, dipole);
    set_results(results, k, ratio(external, dipole));
  }
  nacre_values_set(results, "surface_field", surface_field(magnetic, physics, count, waves));
}
