// Every start but a copy is a local order parameter Z(x), which the field takes as it is, and from
// which oscillators are drawn. A chimera's coherent part is at the middle of the ring.
#include "models/chimera/state.h"

#include "models/chimera/steady/search.h"
#include "models/chimera/steady/spectrum.h"
#include "nacre/random.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

enum { DRAW_STREAM, NOISE_STREAM, TABLE_SIZE = 8192 };

// Z at `size` even steps round the ring, from `offset` steps past x = 0.
typedef struct {
  int64_t size;
  double offset;
  double complex *values;
} Table;

typedef struct {
  Ring *ring;
  uint64_t seed;
} Start;

static double draw(const Start *start, int64_t i) {
  return nacre_random_uniform(start->seed, DRAW_STREAM, start->ring->layout.box.start[0] + i, 0);
}

static double share_of_ring(const Ring *ring, int64_t i) {
  return (double)(ring->layout.box.start[0] + i) / (double)ring->layout.points;
}

// The Möbius map takes even phases to the wrapped Cauchy density, whose mean is z.
static void set_order(const Start *start, int64_t i, double complex z) {
  Ring *ring = start->ring;
  int64_t slot = layout_slot(&ring->layout, i);
  if (ring->is_field) {
    ring->state[0][slot] = creal(z);
    ring->state[1][slot] = cimag(z);
  } else {
    double complex even = cexp(2 * M_PI * I * draw(start, i));
    ring->state[0][slot] = carg((z + even) * (1 + z * conj(even)));
  }
}

static void set_table(const Start *start, Table table) {
  for (int64_t i = 0; i < start->ring->layout.box.count[0]; i++) {
    double place = (share_of_ring(start->ring, i) + 1) * (double)table.size - table.offset;
    int64_t below = (int64_t)place;
    double complex low = table.values[below % table.size];
    double complex high = table.values[(below + 1) % table.size];
    set_order(start, i, low + (place - (double)below) * (high - low));
  }
  free(table.values);
}

// A small ring gets the profile at its very points. The force has phase 0 at time 0.
static void set_profile(const Start *start, const Profile *profile) {
  int64_t points = start->ring->layout.points, size = points < 2 * TABLE_SIZE ? points : TABLE_SIZE;
  Table table = {size, 0, nacre_alloc(size, sizeof(double complex))};
  for (int64_t k = 0; k <= size / 2; k++) {
    double x = ((double)k / (double)size - 0.5) * start->ring->physics.length;
    table.values[k] = table.values[(size - k) % size] =
        profile_site(profile, x).order * cexp(-I * profile->u[FORCE_PHASE]);
  }
  set_table(start, table);
}

// Kuramoto and Battogtokh's start: phases spread evenly over 6 exp(-30 (x/L)²).
static void set_hump(const Start *start) {
  Ring *ring = start->ring;
  for (int64_t i = 0; i < ring->layout.box.count[0]; i++) {
    double spread = 6 * exp(-30 * pow(remainder(share_of_ring(ring, i), 1), 2));
    ring->state[0][layout_slot(&ring->layout, i)] =
        ring->is_field ? sin(spread / 2) / (spread / 2) : spread * (draw(start, i) - 0.5);
  }
}

// The field of random phases would be 0, and stay so. It gets one oscillator's Z at each point.
static void set_random(const Start *start) {
  for (int64_t i = 0; i < start->ring->layout.box.count[0]; i++)
    set_order(start, i, start->ring->is_field ? cexp(2 * M_PI * I * draw(start, i)) / 100 : 0);
}

// A field has no noise to tip it off an unstable chimera. This bend has an even and an odd part.
static void bend(const Start *start) {
  Ring *ring = start->ring;
  for (int64_t i = 0; i < ring->layout.box.count[0]; i++) {
    int64_t slot = layout_slot(&ring->layout, i);
    double by = 0.1 * sin(2 * M_PI * share_of_ring(ring, i) + M_PI_4);
    set_order(start, i, CMPLX(ring->state[0][slot], ring->state[1][slot]) * cexp(I * by));
  }
}

static void set_automatic(const Start *start, NacreJournal *journal) {
  NacreRun *run = journal->run;
  const Physics *physics = &start->ring->physics;
  Profile profile = {0};
  NACRE_SCOPED char *reason =
      start->ring->scan && physics->length >= SHORTEST_RING && physics->length <= LONGEST_RING
          ? chimera_find_free(journal, physics, &profile)
          : nacre_format("no stationary chimera is known for this kernel and length");
  bool unstable = !reason && start->ring->is_field && spectrum_is_stable(journal, &profile) != 1;
  if (journal->stopped)
    return;
  if (reason) {
    nacre_run_log(run, "starting from the hump, since %s", reason);
    set_hump(start);
  } else {
    nacre_run_log(run, "starting from the free chimera, of frequency %.6f", profile.u[FREQUENCY]);
    set_profile(start, &profile);
    if (unstable) {
      nacre_run_log(run, "it is unstable, so its phase is bent by 0.1");
      bend(start);
    }
  }
}

static void set_chimera(const Start *start, NacreJournal *journal, bool locked) {
  Chimera chimera = {0};
  NACRE_SCOPED char *reason =
      locked ? chimera_find(journal, &start->ring->physics, &chimera)
             : chimera_find_free(journal, &start->ring->physics, &chimera.profile);
  if (journal->stopped)
    return;
  if (reason)
    nacre_case_refuse(journal->run->input, "initial.state", "%s", reason);
  else
    set_profile(start, &chimera.profile);
}

static void set_named(const Start *start, NacreJournal *journal, const char *name) {
  if (!strcmp(name, "auto"))
    set_automatic(start, journal);
  else if (!strcmp(name, "hump"))
    set_hump(start);
  else if (!strcmp(name, "random"))
    set_random(start);
  else if (strcmp(name, "uniform") != 0)
    set_chimera(start, journal, !strcmp(name, "locked"));
  else
    for (int64_t i = 0; start->ring->is_field && i < start->ring->layout.box.count[0]; i++)
      set_order(start, i, 1);
}

static void set_from(const Start *start, NacreFile *from, const NacreCase *from_case) {
  Ring *ring = start->ring;
  int64_t shape[NACRE_MAX_DIMENSIONS];
  if (nacre_file_shape(from, ring->is_field ? "z_real" : "phase", shape) == 1 &&
      shape[0] == ring->layout.points) {
    chimera_load(ring, from);
    return;
  }
  double *orders = nacre_file_read_whole(from, "local_order");
  double *phases = nacre_file_read_whole(from, "local_phase");
  if (orders && phases) {
    int64_t size = nacre_case_integer(from_case, "history.points");
    double points = (double)nacre_case_integer(from_case, "grid.points");
    Table table = {size, (1 - (double)size / points) / 2,
                   nacre_alloc(size, sizeof(double complex))};
    for (int64_t k = 0; k < size; k++)
      table.values[k] = orders[k] * cexp(I * phases[k]);
    set_table(start, table);
  }
  free(orders);
  free(phases);
}

static void turn(const Start *start, double angle, double noise) {
  Ring *ring = start->ring;
  for (int64_t i = 0; i < ring->layout.box.count[0]; i++) {
    int64_t slot = layout_slot(&ring->layout, i), site = ring->layout.box.start[0] + i;
    double by =
        angle + (noise > 0 ? noise * nacre_random_normal(start->seed, NOISE_STREAM, site, 0) : 0);
    if (ring->is_field)
      set_order(start, i, CMPLX(ring->state[0][slot], ring->state[1][slot]) * cexp(I * by));
    else
      ring->state[0][slot] = remainder(ring->state[0][slot] + by, 2 * M_PI);
  }
}

void chimera_start(Ring *ring, NacreRun *run, NacreFile *from, const NacreCase *from_case) {
  Start start = {ring, nacre_case_integer(run->input, "seed")};
  double noise = nacre_case_real(run->input, "initial.noise"), angle = 0;
  if (from) {
    set_from(&start, from, from_case);
    // Time goes back to 0, and the force's phase with it. The state keeps its lag behind the force.
    angle = -chimera_physics(from_case).force_frequency * nacre_file_number(from, "time");
  } else {
    NacreJournal journal = nacre_journal_open(run);
    set_named(&start, &journal, nacre_case_text(run->input, "initial.state"));
    nacre_journal_close(&journal);
  }
  if (from || noise > 0)
    turn(&start, angle, noise);
}
