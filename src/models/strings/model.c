// Cosmic strings: networks on a lattice, in network/, and their gravitational lensing, in lens/.
#include "models/strings/keys.h"
#include "models/strings/lens/depth.h"
#include "models/strings/lens/lens.h"
#include "models/strings/network/evolve.h"
#include "nacre/lattice/lattice.h"

enum { EVOLVE, LENS, DEPTH };

static const NacreTask tasks[] = {
    [EVOLVE] = {"evolve", "Evolve a network of strings in a periodic box"},
    [LENS] = {"lens", "Map a string's deflection of light, and find the images", strings_lens,
              .saves_progress = true},
    [DEPTH] = {"depth", "Optical depth of long strings, and the lenses in a survey", strings_depth},
    {0}};

static void check(NacreCase *c) {
  void (*const checks[])(NacreCase *) = {
      [EVOLVE] = strings_evolve_check, [LENS] = strings_lens_check, [DEPTH] = strings_depth_check};
  checks[nacre_case_choice(c, "task")](c);
}

static void plan(NacreCase *c, int ranks, NacrePlan *plan) {
  void (*const plans[])(NacreCase *, int, NacrePlan *) = {
      [EVOLVE] = strings_evolve_plan, [LENS] = strings_lens_plan, [DEPTH] = strings_depth_plan};
  plans[nacre_case_choice(c, "task")](c, ranks, plan);
}

static void check_inputs(MPI_Comm comm, NacreCase *c, NacreFile *from, const NacreCase *from_case) {
  if (from)
    strings_evolve_check_start(c, from_case);
  if (nacre_case_choice(c, "task") == LENS)
    strings_lens_check_inputs(comm, c);
}

static void view(NacreFile *file, NacreView *view) {
  if (nacre_file_shape(file, "line", NULL) < 0) {
    nacre_lattice_view(
        file, view, 1,
        (const char *[]){"deflection_x", "deflection_y", "magnification", "brightness", NULL});
    return;
  }
  nacre_view_set_lines(view, "position", "line");
  nacre_view_show(view, "string_length");
  nacre_view_show(view, "velocity");
}

const NacreModel nacre_strings = {
    .name = "strings",
    .help = "Cosmic-string networks and their gravitational lensing",
    .keys = strings_keys,
    .tasks = tasks,
    .check = check,
    .plan = plan,
    .check_inputs = check_inputs,
    .create = strings_create,
    .destroy = strings_destroy,
    .start = strings_start,
    .save = strings_save,
    .load = strings_load,
    .step = strings_step,
    .diagnose = strings_diagnose,
    .snapshot = strings_snapshot,
    .finish = strings_finish,
    .view = view,
};
