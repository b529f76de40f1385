#include "models/chimera/output.h"
#include "models/chimera/steady/search.h"
#include "models/chimera/steady/tasks.h"
#include "nacre/text.h"

#include <stdlib.h>

enum { POINTS = 2048 };

void chimera_plan_stationary(NacrePlan *plan) {
  nacre_plan_result(plan, "frequency growth_rate growth_frequency stable unstable_modes "
                          "coherent_fraction order phase_offset solutions spectrum_margin");
}

// The coherent part is at the middle of the ring, and phases are measured from the force's.
static void write_profile(NacreRun *run, NacreFile *file, const Profile *profile) {
  static const Quantity quantities[] = {
      {"local_order", "modulus of the local order parameter Z", "1"},
      {"phase", "argument of Z, less that of the force", "rad"},
      {"field", "modulus of the field H that drives the oscillators", "1"},
      {"field_phase", "argument of H, less that of the force", "rad"},
      {"mean_frequency", "mean frequency of the oscillators", "1"}};
  double x[POINTS], values[NACRE_COUNT(quantities)][POINTS], length = exp(profile->u[LOG_LENGTH]);
  double complex turn = cexp(-I * profile->u[FORCE_PHASE]), mean = 0;
  for (int i = 0; i < POINTS; i++) {
    x[i] = i * length / POINTS;
    Site site = profile_site(profile, x[i] - length / 2);
    values[0][i] = cabs(site.order);
    values[1][i] = carg(site.order * turn);
    values[2][i] = cabs(site.field);
    values[3][i] = carg(site.field * turn);
    values[4][i] = profile->u[FREQUENCY] + cimag(site.rate);
    mean += site.order * turn / POINTS;
  }
  for (size_t k = 0; k < NACRE_COUNT(quantities); k++)
    chimera_write_curve(file, quantities[k], chimera_position_axis(POINTS, x), values[k]);
  nacre_values_set(&run->results, "order", cabs(mean));
  if (profile->u[AMPLITUDE] > 0)
    nacre_values_set(&run->results, "phase_offset", carg(mean));
}

static void write_spectrum(NacreRun *run, NacreFile *file, const Spectrum *spectrum) {
  static const Quantity quantities[] = {
      {"growth_rate", "real part of a discrete eigenvalue", "1"},
      {"growth_frequency", "imaginary part of a discrete eigenvalue", "1"},
      {"parity", "1 for a mode that is even about the middle, -1 for an odd one", "1"}};
  double values[NACRE_COUNT(quantities)][MOST_EIGENVALUES] = {0}, unstable = 0;
  for (int i = 0; i < spectrum->count; i++) {
    const Eigenvalue *eigenvalue = &spectrum->eigenvalues[i];
    values[0][i] = creal(eigenvalue->value);
    values[1][i] = cimag(eigenvalue->value);
    values[2][i] = eigenvalue->parity == EVEN ? 1 : -1;
    unstable += values[0][i] > 0;
  }
  for (size_t k = 0; spectrum->count && k < NACRE_COUNT(quantities); k++)
    chimera_write_curve(file, quantities[k],
                        (NacreAxis){"mode", spectrum->count, NULL, "number of the mode", "1"},
                        values[k]);
  nacre_file_set_number(file, "fastest_decay", spectrum->fastest_decay);
  nacre_file_set_number(file, "fastest_drift", spectrum->fastest_drift);
  if (spectrum->count) {
    nacre_values_set(&run->results, "growth_rate", values[0][0]);
    nacre_values_set(&run->results, "growth_frequency", values[1][0]);
  } else {
    nacre_run_log(run, "there is no discrete eigenvalue, so growth_rate is undefined");
  }
  nacre_values_set(&run->results, "stable", unstable == 0);
  nacre_values_set(&run->results, "unstable_modes", unstable);
  nacre_values_set(&run->results, "spectrum_margin", spectrum->margin);
}

void chimera_compute_stationary(NacreRun *run) {
  Physics physics = chimera_physics(run->input);
  Chimera chimera = {0};
  NacreJournal journal = nacre_journal_open(run);
  NACRE_SCOPED char *reason = chimera_find(&journal, &physics, &chimera);
  nacre_journal_close(&journal);
  if (reason && !journal.stopped)
    nacre_run_fail(run, "%s", reason);
  if (reason || journal.stopped)
    return;
  nacre_values_set(&run->results, "frequency", chimera.profile.u[FREQUENCY]);
  NacreFile *file = nacre_run_create_file(run, "stationary.h5");
  write_spectrum(run, file, &chimera.spectrum);
  write_profile(run, file, &chimera.profile);
  nacre_run_publish_file(run, file);
  nacre_values_set(&run->results, "coherent_fraction", profile_coherent_fraction(&chimera.profile));
  if (physics.force_amplitude > 0)
    nacre_values_set(&run->results, "solutions", chimera.solutions);
}
