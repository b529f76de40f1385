#include "models/shell/linear/forcing.h"

#include "models/shell/linear/projection.h"
#include "models/shell/linear/reach.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// An order of a source counts if it has this share of the source's size.
static const double SMALLEST_SHARE = 1e-6;

static bool agree(double a, double b) {
  return fabs(a - b) <= 1e-12 * fabs(a);
}

// The share of Re(amplitude × exp(-iωt)) that a part has. At order 0, -ω is the same as ω.
static double complex share_of(const Forcing *part, double complex amplitude, double frequency) {
  const bool same = agree(part->angular_frequency, frequency);
  const bool mirrored = part->m == 0 && agree(part->angular_frequency, -frequency);
  return same && mirrored ? creal(amplitude) : same ? amplitude : mirrored ? conj(amplitude) : 0;
}

static double complex source_weight(const Forcing *part, const NacreSource *source) {
  const double complex turn = cexp(I * source->phase);
  return (share_of(part, conj(turn), source->angular_frequency) +
          share_of(part, turn, -source->angular_frequency)) /
         2;
}

// What a row of the imposed data is: a variable's datum on a wall, or a boundary's f.
typedef struct {
  Block block;
  int position; // The wall, or the boundary's unknown.
} Target;

static Target target_of(const Physics *physics, const WallWave *wave) {
  for (const Boundary *b = physics->boundaries; b < physics->boundaries + physics->boundary_count;
       b++)
    if (wave->row >= b->first_imposed && wave->row < b->first_imposed + b->unknown_count)
      return (Target){{b->probes[0].variable, wave->l, b}, wave->row - b->first_imposed};
  int v = 0;
  while (wave->row > physics->variables[v].datum + OUTER)
    v++;
  return (Target){{v, wave->l}, wave->row - physics->variables[v].datum};
}

static Forcing part_of_wave(const Physics *physics, const WallWave *wave) {
  const int variable = target_of(physics, wave).block.variable;
  const bool with_poloidal_flow = (physics->variables[variable].part != TOROIDAL) !=
                                  shell_field_of(physics, variable)->opposite_parity;
  return (Forcing){wave->m, ((wave->l - wave->m) % 2 == 0) == with_poloidal_flow,
                   wave->m ? wave->angular_frequency : fabs(wave->angular_frequency), wave->l};
}

static bool are_alike(const Forcing *a, const Forcing *b) {
  return a->m == b->m && a->symmetric == b->symmetric &&
         agree(a->angular_frequency, b->angular_frequency);
}

// ---- Sorting.

typedef struct {
  const Physics *physics;
  Forcings forcings;
  bool *forced; // By part, and then field.
} Sorter;

static void add_part(Sorter *sorter, Forcing part, int field) {
  Forcings *list = &sorter->forcings;
  if (!shell_is_linear_field(&sorter->physics->fields[field]))
    return;
  int k = 0;
  while (k < list->count && !are_alike(&list->parts[k], &part))
    k++;
  const int fields = sorter->physics->field_count;
  for (int count = list->count * fields; count < (k + 1) * fields;)
    NACRE_APPEND(sorter->forced, count) = false;
  if (k == list->count)
    NACRE_APPEND(list->parts, list->count) = part;
  list->parts[k].degree = (int)nacre_most(list->parts[k].degree, part.degree);
  sorter->forced[k * fields + field] = true;
}

// The size of a field's sources in a part. Two of them may cancel, as those of precession do.
static double size_in(const Physics *physics, double complex *const *samples, int field,
                      const Forcing *part) {
  const ptrdiff_t start = (2 * (ptrdiff_t)part->m + part->symmetric) * SAMPLES_OF_ORDER;
  double complex sum[SAMPLES_OF_ORDER] = {0};
  for (int k = 0; k < physics->source_count; k++) {
    const NacreSource *source = &physics->sources[k].shown;
    const double complex weight = source->field == field ? source_weight(part, source) : 0;
    for (int j = 0; j < SAMPLES_OF_ORDER && samples[k] && weight != 0; j++)
      sum[j] += weight * samples[k][start + j];
  }
  double squares = 0;
  for (int j = 0; j < SAMPLES_OF_ORDER; j++)
    squares += creal(sum[j] * conj(sum[j]));
  return sqrt(squares);
}

static void add_source(Sorter *sorter, double complex *const *samples, int number) {
  const Source *source = &sorter->physics->sources[number];
  double squares = 0;
  for (int j = 0; j < 2 * SAMPLED_ORDERS * SAMPLES_OF_ORDER; j++)
    squares += creal(samples[number][j] * conj(samples[number][j]));
  for (int m = 0; m < SAMPLED_ORDERS; m++)
    for (int k = 0; k < (m ? 4 : 2); k++) {
      const double frequency = (k < 2 ? 1 : -1) * fabs(source->shown.angular_frequency);
      const Forcing part = {m, k % 2, frequency, m};
      // Sources that go as different powers of the frequency cancel at only one.
      const double size = source->frequency_exponent
                              ? size_in(&(Physics){.source_count = 1, .sources = (Source *)source},
                                        samples + number, source->shown.field, &part)
                              : size_in(sorter->physics, samples, source->shown.field, &part);
      if (!(size > SMALLEST_SHARE * sqrt(squares)))
        continue;
      add_part(sorter, part, source->shown.field);
      sorter->forcings.highest_order = (int)nacre_most(sorter->forcings.highest_order, m);
    }
}

// A spherical source moves no fluid.
static void add_sources(Sorter *sorter) {
  const Physics *physics = sorter->physics;
  NACRE_SCOPED double complex **samples = nacre_alloc(physics->source_count, sizeof *samples);
  for (int k = 0; k < physics->source_count; k++)
    if (!physics->sources[k].shown.spherical)
      samples[k] = shell_sample_source(physics, &physics->sources[k].shown);
  for (int k = 0; k < physics->source_count; k++)
    if (samples[k])
      add_source(sorter, samples, k);
  for (int k = 0; k < physics->source_count; k++)
    free(samples[k]);
}

Forcings shell_forcings_create(const Physics *physics) {
  Sorter sorter = {physics, .forced = nacre_alloc(1, sizeof(bool))};
  for (const WallWave *wave = physics->waves; wave < physics->waves + physics->wave_count; wave++)
    if (wave->l > 0)
      add_part(&sorter, part_of_wave(physics, wave),
               physics->variables[target_of(physics, wave).block.variable].field);
  add_sources(&sorter);
  NACRE_SCOPED bool *any = nacre_alloc(physics->field_count, sizeof *any);
  for (int k = 0; k < sorter.forcings.count; k++) {
    const bool *forced = sorter.forced + (ptrdiff_t)k * physics->field_count;
    sorter.forcings.parts[k].physics = shell_narrow(physics, forced);
    for (int f = 0; f < physics->field_count; f++)
      any[f] |= forced[f];
  }
  free(sorter.forced);
  sorter.forcings.physics = shell_narrow(physics, any);
  return sorter.forcings;
}

void shell_forcings_destroy(Forcings *forcings) {
  for (int k = 0; k < forcings->count; k++)
    free(forcings->parts[k].physics.fields);
  free(forcings->parts);
  free(forcings->physics.fields);
}

double shell_leading_frequency(const Physics *physics) {
  double frequency = 0;
  for (int k = 0; k < physics->wave_count && frequency == 0; k++)
    frequency = physics->waves[k].angular_frequency;
  for (int k = 0; k < physics->source_count && frequency == 0; k++)
    frequency = physics->sources[k].shown.angular_frequency;
  return frequency;
}

// ---- Vectors.

// A coefficient stands for itself and its conjugate, except at order 0.
static double complex wave_weight(const Forcing *part, const WallWave *wave, double scale) {
  const Forcing own = part_of_wave(&part->physics, wave);
  return are_alike(part, &own) && wave->l > 0
             ? (wave->m ? 2 : 1) * pow(scale, wave->frequency_exponent) *
                   share_of(part, wave->amplitude, wave->angular_frequency)
             : 0;
}

static void add_to_boundary(const Linear *linear, Target target, double complex value,
                            double complex *vector) {
  for (int k = 0; k < linear->count; k++) {
    const Block block = linear->blocks[k];
    const int j = target.position - block.first;
    if (block.boundary == target.block.boundary && block.l == target.block.l && j >= 0 &&
        j < linear->rows)
      vector[linear->start[k] + j] += value / linear->unit[k];
  }
}

void shell_add_forcing(const Forcings *forcings, const Forcing *part, double scale,
                       Assembly *assembly, double complex *vector) {
  const Physics *physics = &part->physics;
  for (const WallWave *wave = physics->waves; wave < physics->waves + physics->wave_count; wave++) {
    const double complex value = wave_weight(part, wave, scale);
    const Target target = target_of(physics, wave);
    if (value != 0 && target.block.boundary)
      add_to_boundary(assembly->linear, target, value, vector);
    else if (value != 0)
      shell_add_datum(assembly, target.block, target.position, value, vector);
  }
  for (const Source *s = physics->sources; s < physics->sources + physics->source_count; s++) {
    const double complex weight =
        source_weight(part, &s->shown) * pow(scale, s->frequency_exponent);
    if (weight != 0 && !s->shown.spherical && part->m <= forcings->highest_order &&
        shell_is_linear_field(&physics->fields[s->shown.field]))
      shell_project_source(assembly->linear, &s->shown, forcings->highest_order, weight, vector);
  }
}

void shell_add_wall_data(const Forcing *part, double scale, const Linear *linear,
                         const Mode *mode) {
  const Physics *physics = &part->physics;
  for (const WallWave *wave = physics->waves; wave < physics->waves + physics->wave_count; wave++) {
    const double complex value = wave_weight(part, wave, scale);
    const Target target = target_of(physics, wave);
    if (value != 0 && !target.block.boundary)
      shell_mode_add_datum(linear, mode, target.block, target.position, value);
  }
}
