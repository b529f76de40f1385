// The rules between the keys, and the defaults that follow from other keys.
#include "models/darcy/problem.h"

#include "nacre/text.h"

#include <math.h>
#include <string.h>

enum { MOST_WELLS = 1 << 23, WIDEST_DIRECT = 320, MOST_STEPS = 1000000 };
// Missing short waves pass for a longer length, so one that is unknown needs more of them.
static const double DEFAULT_ENERGY = 0.99, ENERGY_FOR_LENGTHS = 0.999;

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

// Past these, the modes take too long to find.
static void check_lengths(NacreCase *c, const PriorSettings *s) {
  double lengths[] = {s->covariance.length_x, s->covariance.length_y};
  for (int axis = X; axis <= Y; axis++) {
    const char *key = axis == X ? "prior.length_x" : "prior.length_y";
    double sides = lengths[axis] / s->size[axis];
    if (sides < 0.002 || sides > 1e6)
      nacre_case_refuse(c, key, "must be from 0.002 to 1e6 times the domain's side, which is %g",
                        s->size[axis]);
    if (s->covariance.angle && lengths[axis] > 100 * lengths[!axis])
      nacre_case_refuse(c, key, "must be at most 100 times the other length, at an angle");
  }
}

static void check_modes(NacreCase *c, PriorSettings s) {
  int parts = s.subdomains * s.subdomains;
  if (!s.modes)
    nacre_case_derive(
        c, "prior.modes", "%d",
        darcy_prior_modes_for(s, s.length_spread ? ENERGY_FOR_LENGTHS : DEFAULT_ENERGY));
  else if (s.expansion == WAVES && s.modes % 2)
    nacre_case_refuse(c, "prior.modes", "must be even, as each wave has a cosine and a sine");
  else if (s.expansion == WAVES && darcy_prior_modes_for(s, 0) < s.modes)
    nacre_case_refuse(c, "prior.modes", "is more than the %d that the grid can hold",
                      darcy_prior_modes_for(s, 0));
  else if (s.expansion != WAVES && s.modes > s.grid.nx * s.grid.ny)
    nacre_case_refuse(c, "prior.modes", "is more than the grid has cells");
  else if (s.modes % parts)
    nacre_case_refuse(c, "prior.modes", "cannot be shared evenly by %d subdomains", parts);
}

// The key that only waves can serve, or NULL.
static const char *key_for_waves(const NacreCase *c) {
  static const NacreValue usual[] = {
      {"prior.angle", 0}, {"prior.length_factor", 1}, {"prior.anisotropy_factor", 1}};
  for (size_t k = 0; k < NACRE_COUNT(usual); k++)
    if (nacre_case_number_or(c, usual[k].name, usual[k].value) != usual[k].value)
      return usual[k].name;
  return nacre_case_is(c, "prior.covariance", "gaussian") ? NULL : "prior.covariance";
}

static void check_covariance(NacreCase *c) {
  exclude(c, "prior.cosines", "unless prior.expansion is cosines");
  nacre_case_derive(c, "prior.covariance",
                    nacre_case_has(c, "prior.smoothness") ? "matern" : "gaussian");
  if (nacre_case_is(c, "prior.covariance", "matern"))
    require(c, "prior.smoothness", "give Matern's nu, such as 1 or 1.5");
  else
    exclude(c, "prior.smoothness", "unless prior.covariance is matern");
  nacre_case_derive(c, "prior.expansion", key_for_waves(c) ? "waves" : "global");
  if (key_for_waves(c) && !nacre_case_is(c, "prior.expansion", "waves"))
    nacre_case_refuse(c, key_for_waves(c), "needs prior.expansion: waves");
  if (!require(c, "prior.length_x", "the prior needs a correlation length"))
    return;
  nacre_case_derive(c, "prior.length_y", "%.17g", nacre_case_real(c, "prior.length_x"));
  nacre_case_derive(c, "prior.variance", "1");
  check_subdomains(c);
  if (nacre_case_refused(c))
    return;
  PriorSettings s = darcy_prior_settings(c);
  check_lengths(c, &s);
  if (!nacre_case_refused(c))
    check_modes(c, s);
}

// Returns the number of modes.
static int64_t check_prior(NacreCase *c) {
  if (nacre_case_has(c, "prior.cosines"))
    nacre_case_derive(c, "prior.expansion", "cosines");
  nacre_case_derive(c, "prior.mean", "0");
  if (!nacre_case_is(c, "prior.expansion", "cosines")) {
    check_covariance(c);
    return nacre_case_refused(c) ? 0 : nacre_case_integer(c, "prior.modes");
  }
  exclude(c,
          "prior.variance prior.length prior.modes prior.subdomains prior.averaging prior.angle "
          "prior.anisotropy prior.covariance prior.smoothness",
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

static void check_observations(NacreCase *c, int64_t modes) {
  if (nacre_case_has(c, "observations.file")) {
    exclude(c, "field. observations.p observations.add_noise", "to data from observations.file");
    return;
  }
  check_field(c, modes);
  bool listed = nacre_case_has(c, PRESSURE_WELLS);
  nacre_case_derive(c, "observations.pressure", listed ? "wells" : "chequerboard");
  nacre_case_derive(c, "observations.noise_variance", "0.001");
  nacre_case_derive(c, "observations.add_noise", "true");
  int64_t cells = nacre_case_integer(c, "grid.nx") * nacre_case_integer(c, "grid.ny");
  if (nacre_case_is(c, "observations.pressure", "chequerboard") && cells / 2 > MOST_WELLS)
    nacre_case_refuse(c, "observations.pressure", "gives over %d wells: list fewer", MOST_WELLS);
  if (nacre_case_is(c, "observations.pressure", "wells"))
    require(c, PRESSURE_WELLS, "list them, or choose another observations.pressure");
  else
    exclude(c, PRESSURE_WELLS, "unless observations.pressure is wells");
}

static void check_guide(NacreCase *c) {
  static const char *const keys[][2] = {{"sampler.guide.nx", "grid.nx"},
                                        {"sampler.guide.ny", "grid.ny"}};
  for (int axis = X; axis <= Y; axis++) {
    double cells = nacre_case_number_or(c, keys[axis][1], 0);
    double share =
        nacre_case_number_or(c, keys[!axis][0], 0) / nacre_case_number_or(c, keys[!axis][1], 0);
    if (share)
      nacre_case_derive(c, keys[axis][0], "%.0f", ceil(fmin(share, 1) * cells));
    if (nacre_case_number_or(c, keys[axis][0], 0) > cells)
      nacre_case_refuse(c, keys[axis][0], "is more than %s = %.0f", keys[axis][1], cells);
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
  if (nacre_case_has(c, "domain.mask") || nacre_case_has(c, "domain.outline"))
    exclude(c, "sampler.coarse", "with a mask or an outline");
  if (!require(c, "observations.noise_variance", "the coarse filter's variance is relative to it"))
    return;
  derive_from(c, "sampler.coarse.ny", 1, "sampler.coarse.nx");
  derive_from(c, "sampler.coarse.noise_variance", 5, "observations.noise_variance");
  require_division(c, "sampler.coarse.nx", "grid.nx");
  require_division(c, "sampler.coarse.ny", "grid.ny");
}

// Thinning and the burn-in may leave a quarter of the draws, which must still reach the goal.
static void check_sampler(NacreCase *c, int64_t modes) {
  int64_t least = 8 * nacre_least(modes, JOINTLY_CHECKED);
  double for_goal = 10 * nacre_case_real(c, "time.until_effective_samples") /
                    (double)nacre_case_integer(c, "sampler.chains");
  nacre_case_derive(c, "sampler.draws", "%.0f",
                    fmax((double)nacre_most((1 << 19) / modes, least), fmin(for_goal, 1e8)));
  if (nacre_case_integer(c, "sampler.draws") < least)
    nacre_case_refuse(c, "sampler.draws", "is too few for the MPSRF of %lld modes: give %lld",
                      (long long)modes, (long long)least);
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
    nacre_case_derive(c, "time.steps", "%d", MOST_STEPS);
  else if (nacre_case_real(c, "time.end") != floor(nacre_case_real(c, "time.end")))
    nacre_case_refuse(c, "time.end", "must be a whole number, as time counts proposals");
}

// Raising the goal of a stored run does not raise its draws.
static void check_goal(NacreCase *c) {
  double most = nacre_case_number_or(c, "sampler.draws", INFINITY) *
                (double)nacre_case_integer(c, "sampler.chains");
  if (nacre_case_number_or(c, "time.steps", 0) == MOST_STEPS &&
      nacre_case_number_or(c, "time.until_psrf", 0) &&
      isnan(nacre_case_real(c, "time.average_from")) &&
      nacre_case_real(c, "time.until_effective_samples") > most / 2)
    nacre_case_refuse(
        c, "time.until_effective_samples",
        "cannot be reached with the %.0f draws that are kept: raise sampler.draws, in a new folder",
        most / 2);
}

static void check_sample(NacreCase *c) {
  int64_t modes = check_prior(c);
  check_observations(c, modes);
  if (modes && !nacre_case_refused(c))
    check_sampler(c, modes);
  check_time(c);
  check_goal(c);
}

static void check_domain(NacreCase *c) {
  for (const char *name = "xy"; *name; name++) {
    NACRE_SCOPED char *key = nacre_format("domain.%c", *name);
    if (nacre_case_has(c, "domain.x") || nacre_case_has(c, "domain.y"))
      require(c, key, "a domain needs both x and y");
    if (nacre_case_has(c, "%s", key) &&
        (nacre_case_length(c, "%s", key) != 2 || darcy_domain_size(c, *name == 'y') < 1e-12))
      nacre_case_refuse(c, key, "must be two numbers, the lower first");
  }
  if (nacre_case_has(c, "domain.outline"))
    exclude(c, "domain.mask", "beside domain.outline");
}

// The heads 1 and 0 are no defaults for a site that states others.
static void check_boundary(NacreCase *c) {
  int heads = 0, stated = 0;
  for (Side side = 0; side < SIDES; side++) {
    NACRE_SCOPED char *head = nacre_format("boundary.%s.head", SIDE_NAMES[side]);
    NACRE_SCOPED char *flux = nacre_format("boundary.%s.flux", SIDE_NAMES[side]);
    if (nacre_case_has(c, "%s", head))
      exclude(c, flux, "beside a head on that side");
    else
      exclude(c, head, "unless that side's head is given");
    heads += nacre_case_has(c, "%s", head);
    stated |= (nacre_case_has(c, "%s", head) || nacre_case_has(c, "%s", flux)) << side;
  }
  for (Side side = LEFT; side <= RIGHT && stated; side++)
    if (!(stated >> side & 1))
      nacre_case_refuse(c, NULL,
                        "boundary.%s is missing: give it a head, or a flux, which may be 0",
                        SIDE_NAMES[side]);
  if (stated && !heads)
    nacre_case_refuse(c, NULL,
                      "boundary has only fluxes, which leave the heads open: give a side a head");
}

static void check_predictions(NacreCase *c) {
  if (!nacre_case_has(c, "predictions.paths")) {
    exclude(c, "predictions.porosity predictions.thickness", "without predictions.paths");
    return;
  }
  require(c, "predictions.porosity", "travel times need it");
  require(c, "predictions.thickness", "travel times need it. Give 1 if k is a conductivity");
}

void darcy_check(NacreCase *c) {
  check_domain(c);
  check_boundary(c);
  check_predictions(c);
  if (nacre_case_refused(c))
    return;
  double shape = darcy_domain_size(c, Y) / darcy_domain_size(c, X);
  nacre_case_derive(c, "grid.ny", "%.0f",
                    fmax(1, shape * (double)nacre_case_integer(c, "grid.nx")));
  if (nacre_case_refused(c))
    return;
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
