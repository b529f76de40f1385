// The rules between the keys, and the defaults that follow from other keys.
#include "models/darcy/problem.h"

#include <math.h>
#include <string.h>

enum { MOST_SAMPLED_MODES = 2048, MOST_WELLS = 1 << 23, WIDEST_DIRECT = 320, WIDEST_GUIDE = 512 };
static const double DEFAULT_ENERGY = 0.99;

// Refuses any key that starts with one of the space-separated `prefixes`.
static void exclude(NacreCase *c, const char *prefixes, const char *reason) {
  for (const char *at = prefixes; *at; at += strspn(at, " ")) {
    size_t length = strcspn(at, " ");
    for (const NacreKey *key = darcy_keys; key->name; key++)
      if (!strncmp(key->name, at, length) && nacre_case_has(c, "%s", key->name))
        nacre_case_refuse(c, key->name, "does not apply %s: remove it", reason);
    at += length;
  }
}

static bool require(NacreCase *c, const char *key, const char *reason) {
  if (!nacre_case_has(c, "%s", key))
    nacre_case_refuse(c, key, "is missing: %s", reason);
  return !nacre_case_refused(c);
}

static void derive_from(NacreCase *c, const char *key, double factor, const char *other) {
  nacre_case_derive(c, key, "%.15g", factor * nacre_case_real(c, "%s", other));
}

static void require_division(NacreCase *c, const char *key, const char *whole) {
  long long count = nacre_case_integer(c, "%s", whole);
  if (count % nacre_case_integer(c, "%s", key))
    nacre_case_refuse(c, key, "does not divide %s = %lld", whole, count);
}

static void check_subdomains(NacreCase *c) {
  if (!nacre_case_is(c, "prior.expansion", "multiscale")) {
    exclude(c, "prior.subdomains prior.averaging", "unless prior.expansion is multiscale");
    return;
  }
  if (!require(c, "prior.subdomains", "a multiscale prior needs their number along a side"))
    return;
  require_division(c, "prior.subdomains", "grid.nx");
  require_division(c, "prior.subdomains", "grid.ny");
  derive_from(c, "prior.averaging_x", 0.5, "prior.length_x");
  derive_from(c, "prior.averaging_y", 0.5, "prior.length_y");
}

static void check_covariance(NacreCase *c) {
  exclude(c, "prior.cosines", "unless prior.expansion is cosines");
  if (!require(c, "prior.length_x", "the prior needs a correlation length"))
    return;
  nacre_case_derive(c, "prior.length_y", "%.17g", nacre_case_real(c, "prior.length_x"));
  nacre_case_derive(c, "prior.variance", "1");
  check_subdomains(c);
  if (nacre_case_refused(c))
    return;
  PriorSettings s = darcy_prior_settings(c);
  int parts = s.subdomains * s.subdomains;
  if (!s.modes)
    nacre_case_derive(c, "prior.modes", "%d", darcy_prior_modes_for(s, DEFAULT_ENERGY));
  else if (s.modes > s.grid.nx * s.grid.ny)
    nacre_case_refuse(c, "prior.modes", "is more than the grid has cells");
  else if (s.modes % parts)
    nacre_case_refuse(c, "prior.modes", "cannot be shared evenly by %d subdomains", parts);
}

// Returns the number of modes.
static int64_t check_prior(NacreCase *c) {
  nacre_case_derive(c, "prior.expansion",
                    nacre_case_has(c, "prior.cosines") ? "cosines" : "global");
  nacre_case_derive(c, "prior.mean", "0");
  if (!nacre_case_is(c, "prior.expansion", "cosines")) {
    check_covariance(c);
    return nacre_case_refused(c) ? 0 : nacre_case_integer(c, "prior.modes");
  }
  exclude(c, "prior.variance prior.length prior.modes prior.subdomains prior.averaging",
          "to a prior of cosines");
  if (!nacre_case_length(c, "prior.cosines"))
    nacre_case_refuse(c, "prior.cosines", "must list at least one mode");
  return nacre_case_length(c, "prior.cosines");
}

static void check_field(NacreCase *c, int64_t modes) {
  if (nacre_case_has(c, "field.file"))
    exclude(c, "field.coefficients", "beside field.file");
  if (nacre_case_has(c, "field.coefficients") &&
      nacre_case_length(c, "field.coefficients") != modes)
    nacre_case_refuse(c, "field.coefficients", "must have a number for each of the %lld modes",
                      (long long)modes);
  nacre_case_derive(c, "field.seed", "%lld", (long long)nacre_case_integer(c, "seed"));
}

static double pressure_count(NacreCase *c) {
  if (nacre_case_is(c, "observations.pressure", "chequerboard"))
    return (double)(nacre_case_integer(c, "grid.nx") * nacre_case_integer(c, "grid.ny")) / 2;
  Survey survey = darcy_survey_read(c);
  double count = (double)survey.pressure.count;
  darcy_survey_clear(&survey);
  return count;
}

static void check_observations(NacreCase *c, int64_t modes) {
  if (nacre_case_has(c, "observations.file")) {
    exclude(c, "field. observations.p observations.add_noise", "to data from observations.file");
    require(c, "observations.noise_variance", "give the variance of your pressures' errors");
    return;
  }
  check_field(c, modes);
  bool listed = nacre_case_has(c, PRESSURE_WELLS);
  nacre_case_derive(c, "observations.pressure", listed ? "wells" : "chequerboard");
  nacre_case_derive(c, "observations.noise_variance", "0.001");
  nacre_case_derive(c, "observations.add_noise", "true");
  if (nacre_case_is(c, "observations.pressure", "chequerboard") && pressure_count(c) > MOST_WELLS)
    nacre_case_refuse(c, "observations.pressure", "gives over %d wells: list fewer", MOST_WELLS);
  if (nacre_case_is(c, "observations.pressure", "wells"))
    require(c, PRESSURE_WELLS, "list them, or choose another observations.pressure");
  else
    exclude(c, PRESSURE_WELLS, "unless observations.pressure is wells");
}

// A guide's error in a pressure is about (cell / length)² / 25. Over all the wells together, that
// must stay well within their noise.
static void check_guide(NacreCase *c) {
  static const char *const keys[][3] = {{"sampler.guide.nx", "grid.nx", "prior.length_x"},
                                        {"sampler.guide.ny", "grid.ny", "prior.length_y"}};
  double precision = sqrt(pressure_count(c) / nacre_case_real(c, "observations.noise_variance"));
  for (int axis = 0; axis < 2; axis++) {
    const char *key = keys[axis][0], *side = keys[axis][1], *length = keys[axis][2];
    double cells = (double)nacre_case_integer(c, "%s", side), wanted = cells;
    if (nacre_case_has(c, "%s", length))
      wanted = fmax(6, sqrt(precision) / 2) / fmin(nacre_case_real(c, "%s", length), 0.25);
    nacre_case_derive(c, key, "%.0f", fmin(1.5 * wanted < cells ? wanted : cells, WIDEST_GUIDE));
    if ((double)nacre_case_integer(c, "%s", key) > cells)
      nacre_case_refuse(c, key, "is more than %s = %.0f", side, cells);
  }
}

static void check_pcn(NacreCase *c, int64_t modes) {
  exclude(c, "sampler.guide", "unless sampler.proposal is hamiltonian");
  nacre_case_derive(c, "sampler.block", "1");
  nacre_case_derive(c, "sampler.step", "0.5");
  if (nacre_case_integer(c, "sampler.block") > modes)
    nacre_case_refuse(c, "sampler.block", "is more than the %lld modes", (long long)modes);
  if (!nacre_case_has(c, "sampler.coarse.nx")) {
    exclude(c, "sampler.coarse", "without sampler.coarse.nx");
    return;
  }
  derive_from(c, "sampler.coarse.ny", 1, "sampler.coarse.nx");
  derive_from(c, "sampler.coarse.noise_variance", 5, "observations.noise_variance");
  require_division(c, "sampler.coarse.nx", "grid.nx");
  require_division(c, "sampler.coarse.ny", "grid.ny");
}

static void check_sampler(NacreCase *c, int64_t modes) {
  nacre_case_derive(c, "sampler.draws", "%lld",
                    (long long)nacre_most((1 << 19) / modes, 8 * modes));
  if (nacre_case_integer(c, "sampler.draws") < 8 * modes)
    nacre_case_refuse(c, "sampler.draws", "is too few for the MPSRF of %lld modes: give %lld",
                      (long long)modes, 8 * (long long)modes);
  bool by_hand = nacre_case_has(c, "sampler.block") || nacre_case_has(c, "sampler.step") ||
                 nacre_case_has(c, "sampler.coarse.nx");
  nacre_case_derive(c, "sampler.proposal", by_hand ? "pcn" : "hamiltonian");
  if (nacre_case_is(c, "sampler.proposal", "pcn")) {
    nacre_case_derive(c, "output.series_every", "100");
    check_pcn(c, modes);
    return;
  }
  exclude(c, "sampler.block sampler.step sampler.coarse", "unless sampler.proposal is pcn");
  check_guide(c);
}

// A step is a proposal in every chain, and takes one unit of time.
static void check_time(NacreCase *c) {
  nacre_case_derive(c, "time.dt", "1");
  if (nacre_case_real(c, "time.dt") != 1 || nacre_case_has(c, "time.dt_max"))
    nacre_case_refuse(c, nacre_case_has(c, "time.dt_max") ? "time.dt_max" : "time.dt",
                      "does not apply, as time counts proposals: for their size, see sampler.step");
  if (!nacre_case_has(c, "time.end"))
    nacre_case_derive(c, "time.steps", "1000000");
  else if (nacre_case_real(c, "time.end") != floor(nacre_case_real(c, "time.end")))
    nacre_case_refuse(c, "time.end", "must be a whole number, as time counts proposals");
}

static void check_sample(NacreCase *c) {
  int64_t modes = check_prior(c);
  if (modes > MOST_SAMPLED_MODES)
    nacre_case_refuse(c, "prior.modes", "is over the %d that can be sampled", MOST_SAMPLED_MODES);
  check_observations(c, modes);
  if (modes && !nacre_case_refused(c))
    check_sampler(c, modes);
  check_time(c);
}

void darcy_check(NacreCase *c) {
  nacre_case_derive(c, "grid.ny", "%lld", (long long)nacre_case_integer(c, "grid.nx"));
  int64_t nx = nacre_case_integer(c, "grid.nx"), ny = nacre_case_integer(c, "grid.ny");
  bool sampling = nacre_case_choice(c, "task") == SAMPLE;
  nacre_case_derive(c, "solver",
                    sampling && nacre_least(nx, ny) <= WIDEST_DIRECT ? "direct" : "multigrid");
  if (nx * ny > 400000000)
    nacre_case_refuse(c, "grid.nx", "gives over 4e8 cells, which is past PETSc's usual indices");
  else if (sampling)
    check_sample(c);
  else if (nacre_case_has(c, "field.file"))
    exclude(c, "prior. field.coefficients field.seed", "to a solve for field.file");
  else
    check_field(c, check_prior(c));
}
