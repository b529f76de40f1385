// Uniform external fields. They have no current, so they act on the induced field only through the
// emf u × B₀, and through their own change: -∂B₀/∂t is the curl of the emf -∂B₀/∂t × r/2.
#include "models/shell/magnetic/core.h"
#include "models/shell/terms/rigid.h"
#include "models/shell/terms/terms.h"
#include "nacre/text.h"

#include <math.h>

static const char *const lists[] = {"physics.external_field", "ocean.external_field"};
static const char *const axes[] = {"x", "y", "z"};

static const char *list_of(const NacreCase *c) {
  return lists[nacre_case_has(c, "%s", lists[1])];
}

static bool oscillates(const NacreCase *c, const char *list, const char *entry) {
  return list == lists[0] ? shell_real_or_zero(c, entry, "frequency") > 0 ||
                                shell_real_or_zero(c, entry, "angular_frequency") > 0
                          : nacre_case_has(c, "%s.period", entry);
}

bool shell_lists_steady_field(const NacreCase *c) {
  const char *list = list_of(c);
  bool steady = false;
  for (int k = 0; k < nacre_case_length(c, "%s", list); k++) {
    NACRE_SCOPED char *entry = nacre_format("%s[%d]", list, k);
    steady |= !oscillates(c, list, entry);
  }
  return steady;
}

static void check_entry(NacreCase *c, const char *list, const char *entry) {
  const bool steady = !oscillates(c, list, entry);
  const bool tilted =
      shell_real_or_zero(c, entry, "x") != 0 || shell_real_or_zero(c, entry, "y") != 0;
  if (list == lists[0] && !steady)
    shell_check_frequency(c, entry);
  if (tilted && nacre_case_number_or(c, "grid.symmetry", 1) > 1)
    nacre_case_refuse(c, entry,
                      "a field with x or y does not repeat in longitude: set grid.symmetry to 1");
  if ((shell_task_is(c, "growth") || shell_task_is(c, "onset")) && (tilted || !steady))
    nacre_case_refuse(c, entry, "growth and onset take only a steady field along z");
  if (!shell_task_is(c, "evolve") && tilted && steady)
    nacre_case_refuse(c, entry, "the linear problem takes a steady field only along z");
  if (!steady && nacre_case_is(c, "outer.magnetic", "perfect_conductor"))
    nacre_case_refuse(c, entry,
                      "a field that oscillates cannot pass a perfectly conducting outer wall");
  if (!steady && nacre_case_length(c, "response.frequencies") &&
      nacre_case_real(c, "response.frequencies[0]") < 0)
    nacre_case_refuse(c, "response.frequencies", "must not be negative for an external field");
}

void shell_check_external_fields(NacreCase *c) {
  const char *list = list_of(c);
  if (nacre_case_length(c, "%s", list) > MOST_EXTERNAL_FIELDS)
    nacre_case_refuse(c, list, "a case can have at most %d", MOST_EXTERNAL_FIELDS);
  for (int k = 0; k < nacre_case_length(c, "%s", list) && !nacre_case_refused(c); k++) {
    NACRE_SCOPED char *entry = nacre_format("%s[%d]", list, k);
    check_entry(c, list, entry);
  }
}

static double angular_frequency(const NacreCase *c, const Physics *physics, const char *list,
                                const char *entry) {
  if (!oscillates(c, list, entry))
    return 0;
  if (list == lists[0])
    return shell_given_frequency(c, entry);
  return 2 * M_PI / nacre_case_real(c, "%s.period", entry) /
         nacre_case_real(c, "ocean.rotation_rate") * physics->rotation;
}

// Those of one frequency make one field, which may then be polarised.
static ExternalField *find_frequency(Magnetic *magnetic, double frequency) {
  ExternalField *field = magnetic->oscillating, *end = field + magnetic->oscillating_count;
  while (field < end && field->angular_frequency != frequency)
    field++;
  magnetic->oscillating_count += field == end;
  field->angular_frequency = frequency;
  return field;
}

void shell_read_external_fields(const NacreCase *c, const Physics *physics, Magnetic *magnetic) {
  const char *list = list_of(c);
  const double unit = list == lists[0] ? 1 : magnetic->nanotesla;
  for (int k = 0; k < nacre_case_length(c, "%s", list); k++) {
    NACRE_SCOPED char *entry = nacre_format("%s[%d]", list, k);
    const double frequency = angular_frequency(c, physics, list, entry);
    const double complex factor = cexp(I * shell_real_or_zero(c, entry, "phase")) / unit;
    for (int a = 0; a < 3; a++) {
      const double complex value = factor * shell_real_or_zero(c, entry, axes[a]);
      if (frequency == 0)
        magnetic->steady[a] += creal(value);
      else if (value != 0)
        find_frequency(magnetic, frequency)->vector[a] += value;
    }
  }
}

bool shell_has_steady_field(const Magnetic *magnetic) {
  return magnetic->steady[0] != 0 || magnetic->steady[1] != 0 || magnetic->steady[2] != 0;
}

bool shell_has_external_field(const Magnetic *magnetic) {
  return magnetic->oscillating_count > 0 || shell_has_steady_field(magnetic);
}

void shell_external_field(const Magnetic *magnetic, double time, int derivative, double field[3]) {
  for (int a = 0; a < 3; a++)
    field[a] = derivative ? 0 : magnetic->steady[a];
  for (int k = 0; k < magnetic->oscillating_count; k++) {
    const ExternalField *part = &magnetic->oscillating[k];
    const double complex rate = I * part->angular_frequency;
    const double complex factor = (derivative ? rate : 1) * cexp(rate * time);
    for (int a = 0; a < 3; a++)
      field[a] += creal(factor * part->vector[a]);
  }
}

// Its radial part is 2P/r², with Y_10 = √3 cos θ and Y_11 = √(3/2) sin θ exp(iφ).
double complex shell_uniform_potential(const double field[3], int m) {
  return nacre_harmonic_from_schmidt(1, m) / 2 * (m ? CMPLX(field[0], -field[1]) : field[2]);
}

// ---- The forcing.

// Adds factor × P/r² of the uniform field v cos(ωt + phase) to a row of the wall data.
static void add_waves(Physics *physics, int row, double factor, const double v[3], double frequency,
                      double phase, int frequency_exponent) {
  for (int m = 0; m <= 1; m++)
    for (int sign = 1; sign >= 1 - 2 * m && shell_uniform_potential(v, m) != 0; sign -= 2)
      shell_add_wave(physics, (WallWave){row, 1, m,
                                         factor * shell_uniform_potential(v, m) / (m + 1) *
                                             cexp(-I * sign * phase),
                                         sign * frequency, frequency_exponent});
}

// For the part v cos(ωt + phase) of B₀, whose rate of change is -ω v cos(ωt + phase - π/2).
static void add_forcing(Physics *physics, const Magnetic *magnetic, const double v[3],
                        double frequency, double phase) {
  const double rate[] = {frequency * v[0], frequency * v[1], frequency * v[2]};
  const double area = pow(physics->radius[INNER], 2);
  const int first = magnetic->boundary[POLOIDAL].first_imposed;
  if (v[0] == 0 && v[1] == 0 && v[2] == 0)
    return;
  shell_add_rigid_source(physics, magnetic->field,
                         (double[]){rate[0] / 2, rate[1] / 2, rate[2] / 2}, frequency,
                         phase - M_PI_2, 1);
  if (magnetic->wall[INNER] == CONDUCTING)
    add_waves(physics, first + FIRST_CORE_MODE, area / shell_core_edge(1, 0), rate, frequency,
              phase - M_PI_2, 1);
  if (magnetic->wall[INNER] == PERFECT_CONDUCTOR) // It keeps the field out.
    add_waves(physics, first + INNER, -area, v, frequency, phase, 0);
}

void shell_add_external_fields(Physics *physics, const Magnetic *magnetic) {
  for (int k = 0; k < magnetic->oscillating_count; k++) {
    const double complex *v = magnetic->oscillating[k].vector;
    const double frequency = magnetic->oscillating[k].angular_frequency;
    add_forcing(physics, magnetic, (double[]){creal(v[0]), creal(v[1]), creal(v[2])}, frequency, 0);
    add_forcing(physics, magnetic, (double[]){cimag(v[0]), cimag(v[1]), cimag(v[2])}, frequency,
                M_PI_2);
  }
}
