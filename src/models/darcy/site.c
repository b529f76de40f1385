#include "models/darcy/site.h"

#include "models/darcy/input/mask.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

static double domain_end(const NacreCase *c, int axis, int end) {
  char name = "xy"[axis];
  return nacre_case_has(c, "domain.%c", name) ? nacre_case_real(c, "domain.%c[%d]", name, end)
                                              : end;
}

double darcy_domain_size(const NacreCase *c, int axis) {
  return domain_end(c, axis, 1) - domain_end(c, axis, 0);
}

static NacreFormula *formula_or(const NacreCase *c, const char *key, const char *otherwise) {
  NACRE_SCOPED char *error = NULL;
  return nacre_case_has(c, "%s", key) ? nacre_case_formula(c, "%s", key)
                                      : nacre_formula_create(otherwise, "x y", &error);
}

double darcy_side_value(const Site *s, Side side, double along) {
  double across = side == RIGHT || side == TOP;
  return nacre_formula_value(s->sides[side],
                             (double[]){from_unit(s, X, side <= RIGHT ? across : along),
                                        from_unit(s, Y, side <= RIGHT ? along : across)});
}

// The left and right sides have the heads 1 and 0 unless the case says otherwise.
static void read_side(NacreCase *c, Site *s, Side side) {
  const char *name = SIDE_NAMES[side];
  bool open = s->open[side] = nacre_case_has(c, "boundary.%s.head", name) ||
                              (side <= RIGHT && !nacre_case_has(c, "boundary.%s.flux", name));
  NACRE_SCOPED char *key = nacre_format("boundary.%s.%s", name, open ? "head" : "flux");
  s->sides[side] = formula_or(c, key, side == LEFT ? "1" : "0");
  int64_t points = 2 * (side <= RIGHT ? s->grid.ny : s->grid.nx);
  for (int64_t k = 0; k <= points; k++) {
    double value = darcy_side_value(s, side, (double)k / (double)points);
    if (!isfinite(value))
      nacre_case_refuse(c, key, "is not finite all along the side");
    s->has_sources |= !open && value;
    s->lowest_head = open ? fmin(s->lowest_head, value) : s->lowest_head;
    s->highest_head = open ? fmax(s->highest_head, value) : s->highest_head;
  }
}

static void read_recharge(NacreCase *c, Site *s) {
  s->recharge = formula_or(c, "recharge", "0");
  int64_t cells = nacre_formula_uses(s->recharge, "x y") ? s->grid.nx * s->grid.ny : 1;
  for (int64_t k = 0; k < cells && !nacre_case_refused(c); k++) {
    double at[] = {centre_of(s, X, k % s->grid.nx), centre_of(s, Y, k / s->grid.nx)};
    double value = nacre_formula_value(s->recharge, at);
    if (!isfinite(value))
      nacre_case_refuse(c, "recharge", "is not finite at x = %.9g, y = %.9g", at[X], at[Y]);
    s->has_sources |= value != 0;
  }
}

static void read_pumps(NacreCase *c, Site *s) {
  for (int k = 0; k < nacre_case_length(c, "pumps"); k++) {
    Pump pump = NACRE_APPEND(s->pumps, s->pump_count) = (Pump){
        nacre_case_real(c, "pumps[%d].x", k), nacre_case_real(c, "pumps[%d].y", k),
        nacre_case_real(c, "pumps[%d].rate", k), nacre_case_real(c, "pumps[%d].radius", k),
        nacre_case_has(c, "pumps[%d].test", k) ? (int)nacre_case_integer(c, "pumps[%d].test", k)
                                               : 0};
    s->tests = (int)nacre_most(s->tests, pump.test + 1);
    s->has_sources = true;
    NACRE_SCOPED char *key = nacre_format("pumps[%d]", k);
    const char *fault = darcy_site_excludes(s, pump.x, pump.y);
    if (fault)
      nacre_case_refuse(c, key, "%s", fault);
  }
}

Site darcy_site_read(NacreCase *c) {
  Site s = {{nacre_case_integer(c, "grid.nx"), nacre_case_integer(c, "grid.ny")},
            {domain_end(c, X, 0), domain_end(c, Y, 0)},
            {darcy_domain_size(c, X), darcy_domain_size(c, Y)},
            nacre_case_has(c, "domain.unit") ? nacre_case_text(c, "domain.unit") : "1",
            .tests = 1,
            .lowest_head = INFINITY,
            .highest_head = -INFINITY};
  for (Side side = 0; side < SIDES; side++)
    read_side(c, &s, side);
  read_recharge(c, &s);
  if (nacre_case_has(c, "domain.mask") || nacre_case_has(c, "domain.outline"))
    s.active = darcy_mask_read(c, &s);
  read_pumps(c, &s);
  return s;
}

void darcy_site_clear(Site *s) {
  for (Side side = 0; side < SIDES; side++)
    nacre_formula_destroy(s->sides[side]);
  nacre_formula_destroy(s->recharge);
  free(s->pumps);
  free(s->active);
}

const char *darcy_site_excludes(const Site *s, double x, double y) {
  if (!in_rectangle(s, x, y))
    return in_rectangle(s, y, x) ? "lies outside the domain: are x and y swapped?"
                                 : "lies outside the domain: check it, domain.x and domain.y";
  // A point just inside the outline may be in a cell whose centre is not.
  for (int corner = 0; corner < 4; corner++) {
    double u = to_unit(s, X, x) + (corner % 2 ? 0.49 : -0.49) / (double)s->grid.nx;
    double v = to_unit(s, Y, y) + (corner / 2 ? 0.49 : -0.49) / (double)s->grid.ny;
    if (is_active(s, cell_at(u, s->grid.nx), cell_at(v, s->grid.ny)))
      return NULL;
  }
  return "lies outside the aquifer's outline";
}
