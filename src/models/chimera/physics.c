#include "models/chimera/physics.h"

#include "models/chimera/ring/kernel.h"
#include "models/chimera/steady/search.h"

#include <string.h>

#define EVOLVE .tasks = "evolve"

const NacreKey chimera_keys[] = {
    {"physics.length", NACRE_REAL, "Length L of the ring", "range of the exponential kernel",
     "[1e-6, 1e12]", .required = true},
    {"physics.phase_lag", NACRE_REAL, "Phase lag alpha of the coupling", "rad", "[-3.1416, 3.1416]",
     .required = true},
    {"physics.force_amplitude", NACRE_REAL, "Amplitude epsilon of the force", .range = "[0, 1e6]",
     .fallback = "0"},
    {"physics.force_frequency", NACRE_REAL,
     "Frequency Omega of the force. A chimera's own is negative for a positive lag",
     .range = "[-1e6, 1e6]", .tasks = "evolve stationary"},
    {"physics.force_start", NACRE_REAL, "Time at which the force is switched on", "model time",
     "[0, inf)", .derived = "0", EVOLVE},
    {"representation", NACRE_CHOICE,
     "A phase at each point, or the Ott-Antonsen field of infinitely many oscillators",
     .choices = "oscillators field", .fallback = "oscillators", EVOLVE},
    {"kernel.cosines", NACRE_REALS,
     "Your own kernel, as a_0, a_1, ... in the sum of a_k cos(2 pi k x/L) / L", EVOLVE},
    {"kernel.distances", NACRE_REALS,
     "Your own kernel as a table: rising distances, from 0 or, if it is uneven, from below 0",
     EVOLVE},
    {"kernel.weights", NACRE_REALS,
     "The kernel at those distances. It is linear between them, "
     "and 0 beyond",
     EVOLVE},
    {"kernel.file", NACRE_PATH,
     "The same table as a netCDF, HDF5 or text file, with weight against distance", EVOLVE},
    {"grid.points", NACRE_INTEGER, "Oscillators, or points of the field", .range = "[8, 1e12]",
     .derived = "4096, doubled until there are 512 to a unit of length, or 128 to the mean range "
                "of your own kernel",
     EVOLVE},
    {"initial.state", NACRE_CHOICE,
     "The free chimera, the locked one, the random hump, equal phases or random ones; auto is the "
     "free chimera if there is one, and otherwise the hump",
     .choices = "auto stationary locked hump uniform random",
     .derived = "auto, unless there is an initial.from", EVOLVE},
    {"initial.noise", NACRE_REAL, "Deviation of a random turn given to each point", "rad",
     "[0, 100]", .fallback = "0", EVOLVE},
    {"history.points", NACRE_INTEGER, "Positions in the space-time history", .range = "[4, 16384]",
     .derived = "512, or grid.points if that is less", EVOLVE},
    {"history.frames", NACRE_INTEGER,
     "Most times in the history. When it is full, every other one is dropped",
     .range = "[4, 65536]", .fallback = "1024", EVOLVE},
    {"history.smoothing", NACRE_REAL,
     "Deviation of the Gaussian over which the local order parameter is averaged", "length",
     "[0, inf)", .derived = "0.1, or a 40th of a shorter ring; more if points are few", EVOLVE},
    {0}};

Physics chimera_physics(const NacreCase *c) {
  return (Physics){nacre_case_real(c, "physics.length"), nacre_case_real(c, "physics.phase_lag"),
                   nacre_case_real(c, "physics.force_amplitude"),
                   nacre_case_number_or(c, "physics.force_frequency", 0),
                   nacre_case_number_or(c, "physics.force_start", 0)};
}

double chimera_fastest_rate(const Physics *physics, double coupling) {
  return fmax(coupling + physics->force_amplitude, fabs(physics->force_frequency));
}

static const char *const kernel_keys[] = {"kernel.cosines", "kernel.distances", "kernel.file"};

const char *chimera_kernel_key(const NacreCase *c) {
  for (size_t k = 0; k < NACRE_COUNT(kernel_keys); k++)
    if (nacre_case_has(c, "%s", kernel_keys[k]))
      return kernel_keys[k];
  return NULL;
}

static void check_force(NacreCase *c, const Physics *physics, const char *task) {
  bool has_frequency = nacre_case_has(c, "physics.force_frequency");
  if (physics->force_amplitude > 0 && !has_frequency && strcmp(task, "tongue") != 0)
    nacre_case_refuse(c, "physics.force_amplitude", "needs a physics.force_frequency");
  if (physics->force_amplitude == 0 && has_frequency &&
      (!strcmp(task, "stationary") || !nacre_case_given(c, "physics.force_amplitude")))
    nacre_case_refuse(c, "physics.force_frequency", "needs a physics.force_amplitude above 0");
  if (!strcmp(task, "tongue") && !nacre_case_given(c, "physics.force_amplitude"))
    nacre_case_refuse(c, "task", "needs a physics.force_amplitude");
  if (!has_frequency && nacre_case_has(c, "physics.force_start"))
    nacre_case_refuse(c, "physics.force_start",
                      "there is no force to switch on: give "
                      "physics.force_amplitude and physics.force_frequency");
  if (has_frequency && !strcmp(task, "evolve"))
    nacre_case_derive(c, "physics.force_start", "0");
}

static void check_length(NacreCase *c, const Physics *physics) {
  if (physics->length < SHORTEST_RING || physics->length > LONGEST_RING)
    nacre_case_refuse(c, "physics.length", "stationary chimeras are found for lengths of %g to %g",
                      SHORTEST_RING, LONGEST_RING);
}

static void check_kernel(NacreCase *c) {
  const char *key = chimera_kernel_key(c);
  for (size_t k = 0; key && k < NACRE_COUNT(kernel_keys); k++)
    if (kernel_keys[k] != key && nacre_case_has(c, "%s", kernel_keys[k]))
      nacre_case_refuse(c, kernel_keys[k], "conflicts with %s: give one kernel", key);
  int distances = nacre_case_length(c, "kernel.distances");
  int weights = nacre_case_length(c, "kernel.weights");
  if (distances != weights)
    nacre_case_refuse(c, weights ? "kernel.weights" : "kernel.distances",
                      "there are %d kernel.distances and %d kernel.weights: give as many of each",
                      distances, weights);
  if (key && key != kernel_keys[2] && !nacre_case_length(c, "%s", key))
    nacre_case_refuse(c, key, "is empty: leave it out to have the exponential kernel");
}

static void check_start(NacreCase *c, const Physics *physics) {
  if (nacre_case_has(c, "initial.from")) {
    if (nacre_case_has(c, "initial.state"))
      nacre_case_refuse(c, "initial.state", "conflicts with initial.from: give one start");
    return;
  }
  nacre_case_derive(c, "initial.state", "auto");
  const char *state = nacre_case_text(c, "initial.state");
  if (!strcmp(state, "locked") && physics->force_amplitude == 0)
    nacre_case_refuse(c, "initial.state", "needs a force; the free chimera is `stationary`");
  if (!strcmp(state, "locked") || !strcmp(state, "stationary")) {
    check_length(c, physics);
    if (chimera_kernel_key(c))
      nacre_case_refuse(c, "initial.state", "is known only for the exponential kernel: use hump");
  }
}

static void check_grid(NacreCase *c, const Physics *physics) {
  double length = physics->length;
  bool exponential = !chimera_kernel_key(c);
  if (!nacre_case_has(c, "grid.points") && !nacre_case_refused(c)) {
    double wanted = exponential ? 512 * length : 128 * length / kernel_scale(c);
    nacre_case_derive(c, "grid.points", "%.0f", fmin(fmax(4096, exp2(ceil(log2(wanted)))), 1e12));
  }
  if (nacre_case_refused(c))
    return;
  double points = (double)nacre_case_integer(c, "grid.points");
  if (exponential && points < length)
    nacre_case_refuse(c, "grid.points",
                      "leaves neighbours further apart than the kernel's range "
                      "of 1: give at least %.0f",
                      ceil(length));
  nacre_case_derive(c, "history.points", "%.0f", fmin(512, points));
  if ((double)nacre_case_integer(c, "history.points") > points)
    nacre_case_refuse(c, "history.points", "is more than the %.0f grid.points", points);
  nacre_case_derive(c, "history.smoothing", "%.3g",
                    fmax(fmin(0.1, length / 40), fmin(8 / points, 0.05) * length));
}

void chimera_check(NacreCase *c) {
  Physics physics = chimera_physics(c);
  const char *task = nacre_case_text(c, "task");
  check_force(c, &physics, task);
  if (strcmp(task, "evolve") != 0) {
    check_length(c, &physics);
    return;
  }
  check_kernel(c);
  check_start(c, &physics);
  check_grid(c, &physics);
  if (!nacre_case_has(c, "time.dt"))
    nacre_case_derive(c, "time.dt_max", "0.1");
}
