#include "models/strings/network/evolve.h"

#include "models/strings/network/files.h"
#include "models/strings/network/initial.h"
#include "models/strings/network/motion.h"
#include "nacre/team.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  NacreRun *run;
  Network *network;
  Motion *motion;
  int motion_stage, regroup_stage;
  int64_t long_links;
  int64_t reconnections; // This rank's share.
  // Each is worked out when first needed after a step.
  bool has_census, has_fractal;
  Census census;
  Fractal fractal;
} Strings;

static int64_t links_in(const NacreCase *c, const char *key) {
  return (int64_t)ceil(nacre_case_real(c, "%s", key) / 2);
}

void *strings_create(NacreRun *run) {
  Strings *strings = nacre_alloc(1, sizeof *strings);
  *strings = (Strings){
      run, strings_network_create(run->comm, strings_box(run->input, nacre_ranks(run->comm))),
      strings_motion_create()};
  strings->motion_stage = nacre_timers_stage(run->timers, "motion");
  strings->regroup_stage = nacre_timers_stage(run->timers, "regrouping");
  strings->long_links = links_in(run->input, "long_strings.length");
  return strings;
}

void strings_destroy(void *self) {
  Strings *strings = self;
  strings_network_destroy(strings->network);
  strings_motion_destroy(strings->motion);
  free(strings);
}

void strings_evolve_check_start(NacreCase *c, const NacreCase *from_case) {
  const char *sizes[] = {"initial.cells", "initial.links_per_segment"};
  for (size_t k = 0; k < NACRE_COUNT(sizes); k++) {
    long long theirs = nacre_case_integer(from_case, "%s", sizes[k]);
    if (nacre_case_integer(c, "%s", sizes[k]) != theirs)
      nacre_case_refuse(c, sizes[k], "must be %lld, as in the run in initial.from", theirs);
  }
  const char *phases = nacre_case_text(from_case, "initial.phases");
  if (strcmp(nacre_case_text(c, "initial.phases"), phases) != 0)
    nacre_case_refuse(c, "initial.phases", "must be %s, as in the run in initial.from", phases);
}

void strings_start(void *self, NacreFile *from, const NacreCase *from_case) {
  (void)from_case;
  Strings *strings = self;
  const NacreCase *c = strings->run->input;
  if (from)
    strings_load_links(strings->network, from);
  else
    strings_initial_network(strings->network, nacre_case_integer(c, "seed"),
                            !nacre_case_choice(c, "initial.phases"));
}

// Collective.
static double reconnections(const Strings *strings) {
  int64_t count = strings->reconnections;
  strings_sum(strings->run->comm, &count, 1);
  return (double)count;
}

void strings_save(void *self, NacreFile *checkpoint) {
  Strings *strings = self;
  nacre_file_set_number(checkpoint, "side", strings->network->box.side);
  nacre_file_set_number(checkpoint, "reconnections", reconnections(strings));
  strings_save_links(strings->network, checkpoint);
}

void strings_load(void *self, NacreFile *checkpoint) {
  Strings *strings = self;
  double count = nacre_file_number(checkpoint, "reconnections");
  strings->reconnections = nacre_rank(strings->run->comm) ? 0 : (int64_t)count;
  strings_load_links(strings->network, checkpoint);
}

void strings_step(void *self, double time, double dt) {
  (void)time, (void)dt;
  Strings *strings = self;
  NacreTimers *timers = strings->run->timers;
  if (strings->network->age == strings->network->box.lone_steps) {
    nacre_timers_begin(timers, strings->regroup_stage);
    strings_network_regroup(strings->network);
    nacre_timers_end(timers, strings->regroup_stage);
  }
  nacre_timers_begin(timers, strings->motion_stage);
  strings->reconnections += strings_motion_step(strings->motion, strings->network);
  nacre_timers_end(timers, strings->motion_stage);
  strings->has_census = strings->has_fractal = false;
}

// Collective.
static const Census *census_of(Strings *strings) {
  if (!strings->has_census)
    strings->census = strings_census(strings->network, strings->long_links);
  strings->has_census = true;
  return &strings->census;
}

// Collective.
static const Fractal *fractal_of(Strings *strings) {
  if (!strings->has_fractal)
    strings->fractal = strings_fractal(strings->network, strings->long_links);
  strings->has_fractal = true;
  return &strings->fractal;
}

// Collective.
static double fractal_exponent(Strings *strings) {
  const NacreCase *c = strings->run->input;
  return strings_fractal_exponent(fractal_of(strings), nacre_case_real(c, "output.fit_from"),
                                  nacre_case_real(c, "output.fit_to"));
}

void strings_diagnose(void *self, NacreValues *values, double *const *fields) {
  (void)fields;
  Strings *strings = self;
  const Census *census = census_of(strings);
  double length = 2 * (double)census->links, long_length = 2 * (double)census->long_links;
  nacre_values_set(values, "length", length);
  nacre_values_set(values, "long_string_density", long_length / pow(strings->network->box.side, 3));
  nacre_values_set(values, "long_strings", (double)census->long_strings);
  nacre_values_set(values, "loops", (double)(census->strings - census->long_strings));
  nacre_values_set(values, "reconnections", reconnections(strings));
  if (length > 0) { // A tiny box may have no string.
    nacre_values_set(values, "long_string_fraction", long_length / length);
    nacre_values_set(values, "mean_squared_speed", (double)census->twice_squared_speed / length);
  }
}

void strings_snapshot(void *self, NacreFile *file) {
  Strings *strings = self;
  nacre_file_set_number(file, "long_length", 2 * (double)strings->long_links);
  nacre_file_set_number(file, "fractal_exponent", fractal_exponent(strings));
  strings_write_fractal(fractal_of(strings), file);
  strings_write_loops(census_of(strings), strings->long_links, file);
  bool all = !nacre_case_choice(strings->run->input, "output.strings");
  strings_write_strings(strings->network, all ? 0 : strings->long_links, file);
}

void strings_finish(void *self, const double *const *means, NacreFile *file) {
  (void)means, (void)file;
  Strings *strings = self;
  NacreRun *run = strings->run;
  const Box *box = &strings->network->box;
  double segments = (double)strings->network->total / box->links_per_segment;
  double exponent = fractal_exponent(strings);
  nacre_values_set(&run->results, "strings_per_face", segments / (3 * pow(box->cells, 3)));
  nacre_values_set(&run->results, "fractal_exponent", exponent);
  double from = nacre_case_real(run->input, "output.fit_from");
  double to = nacre_case_real(run->input, "output.fit_to");
  nacre_values_set(&run->results, "fractal_exponent_error",
                   strings_fractal_error(fractal_of(strings), from, to, box->side));
  nacre_values_set(&run->results, "fit_from", from);
  nacre_values_set(&run->results, "fit_to", to);
  if (isnan(exponent))
    nacre_run_log(run, "there is no fractal exponent, as the long strings do not span its range: "
                       "lower output.fit_to or long_strings.length");
}
