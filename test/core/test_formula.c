// Formulas, alone and in cases, and records with fields of every type.
#include "check.h"

#include "core/case/case.h"
#include "core/toy.h"
#include "nacre/text.h"

#include <string.h>

static double value_at(const char *text, double r, double x) {
  NACRE_SCOPED char *error = NULL;
  NacreFormula *formula = nacre_formula_create(text, "r x", &error);
  if (!formula)
    fail_msg("%s: %s", text, error);
  double value = nacre_formula_value(formula, (double[]){r, x});
  nacre_formula_destroy(formula);
  return value;
}

TEST(formulas_mean_what_they_do_on_paper) {
  for (int i = 0; i < 5; i++) {
    double r = 1 + fabs(nacre_random_normal(1, 0, i, 0)), x = nacre_random_normal(1, 1, i, 0);
    const struct {
      const char *text;
      double value;
    } cases[] = {{"pi", M_PI},
                 {"-x^2", -x * x},
                 {"-2^2", -4},
                 {"1 - -x", 1 + x},
                 {"1 - +x", 1 - x},
                 {"r**-x*3", 3 * pow(r, -x)},
                 {"2^-2", 0.25},
                 {"6/-r*2", -12 / r},
                 {"1/2/r", 0.5 / r},
                 {"2^(3^2) - (2^3)^2", 448},
                 {"log(r) + ln(e) + log10(100)", log(r) + 3},
                 {"1.5d-1*r + .5 + 2. + 1E2", 0.15 * r + 102.5},
                 {"sin (pi*x)^2", pow(sin(M_PI * x), 2)},
                 {"atan2(x, r) + max(1,5) + min(x, 0)", atan2(x, r) + 5 + fmin(x, 0)},
                 {"if(0 < x && x < 1, r, -r)", 0 < x && x < 1 ? r : -r},
                 {"x > 0 ? 1 : r > 2 ? 2 : 3", (x > 0) + (x <= 0) * (3 - (r > 2))},
                 {"5/8 * (9*r - 8 - x^4/r^3)", 0.625 * (9 * r - 8 - pow(x, 4) / pow(r, 3))}};
    for (size_t k = 0; k < NACRE_COUNT(cases); k++)
      expect_near(value_at(cases[k].text, r, x), cases[k].value,
                  2e-15 * (9 + fabs(cases[k].value)));
  }
  assert_true(isnan(value_at("max(sqrt(x), 0) + 1", 1, -1)));
}

static void expect_text(const char *text, const char *part) {
  if (!text || !strstr(text, part))
    fail_msg("\"%s\" lacks \"%s\"", text ? text : "", part);
}

TEST(a_mistake_is_named_with_its_position) {
  const char *const cases[][3] = {{"1,5", "character 2 ", "decimal comma"},
                                  {"max(r,0,5)", "character 8 ", "decimal comma"},
                                  {"r, x", "character 2 ", "comma"},
                                  {"r = 1", "character 3 ", "right-hand side"},
                                  {"2^3^2", "character 4 ", "ambiguous"},
                                  {"2**-r**2", "character 6 ", "ambiguous"},
                                  {"0 < x+1 < 1", "character 9 ", "do not chain"},
                                  {"2 r", "character 3 ", "operator is missing"},
                                  {"2(r)", "character 2 ", "operator is missing"},
                                  {"r * sin(x", "character 8 ", "never closed"},
                                  {"r)", "character 2 ", "closes nothing"},
                                  {"r +", "character 4,", "must come here"},
                                  {"1 + sqr(r)", "character 5 ", "did you mean sqrt?"},
                                  {"R", "character 1 ", "use r, x, pi or e"},
                                  {"sin r", "character 1 ", "needs brackets"},
                                  {"atan2(r)", "character 8 ", "takes 2 arguments"},
                                  {"r ? 1", "character 6,", "lacks its"},
                                  {"1e999*r", "character 1 ", "not a number"},
                                  {"r \xe2\x88\x92 1", "character 3:", "outside ASCII"},
                                  {"r % 2", "character 3 ", "not an operator"}};
  for (size_t k = 0; k < NACRE_COUNT(cases); k++) {
    NACRE_SCOPED char *error = NULL;
    assert_null(nacre_formula_create(cases[k][0], "r x", &error));
    expect_text(error, cases[k][1]);
    expect_text(error, cases[k][2]);
  }
}

static NacreCase *read_case(const char *text, const char *override) {
  NacreSettings settings = {0};
  char *error = NULL;
  if (nacre_settings_parse(&settings, text, strlen(text), "/data/c.yaml", NACRE_FILE, &error))
    nacre_settings_override(&settings, override, &error);
  NacreCase *c = nacre_case_resolve((const NacreModel *[]){&toy, NULL}, &settings, NULL);
  if (error) {
    free(c->refusal);
    c->refusal = error;
  }
  nacre_settings_clear(&settings);
  return c;
}

TEST(formulas_and_nested_records_survive_the_resolved_case) {
  NacreCase *first = read_case("model: toy\nheating: 2*pi\ntracers:\n"
                               "  - {name: no, inner: {value: 3, pattern: [{l: 1}, {l: 4}]}}\n"
                               "  - name: CO2\n    inner.map: a.nc\n    inner.pattern: cos(theta)\n"
                               "    initial: |\n      max(r,\n      2)\n",
                               "gravity=1/r^2");
  assert_null(first->refusal);
  NACRE_SCOPED char *yaml = nacre_case_yaml(first, NULL);
  expect_text(yaml, "{name: \"no\", inner: {value: 3, pattern: [{l: 1}, {l: 4}]}, schmidt: 1}");
  NacreCase *c = read_case(yaml, "seed=1");
  NACRE_SCOPED char *again = nacre_case_yaml(c, NULL);
  assert_string_equal(yaml, again);
  assert_false(nacre_case_is_formula(c, "heating"));
  expect_near(nacre_case_real(c, "heating"), 2 * M_PI, 0);
  assert_true(nacre_case_is_formula(c, "gravity"));
  assert_string_equal(nacre_case_text(c, "gravity"), "1/r^2");
  assert_int_equal(nacre_case_integer(c, "tracers[0].inner.pattern[1].l"), 4);
  assert_false(nacre_case_has(c, "tracers[0].inner.pattern[2].l"));
  assert_false(nacre_case_given(c, "tracers[0].initial"));
  assert_true(nacre_case_is_formula(c, "tracers[1].inner.pattern"));
  assert_string_equal(nacre_case_text(c, "tracers[1].inner.map"), "/data/a.nc");
  const char *const held[] = {"tracers[1].initial", "tracers[0].inner.value"};
  for (int k = 0; k < 2; k++) {
    NacreFormula *formula = nacre_case_formula(c, "%s", held[k]);
    expect_near(nacre_formula_value(formula, (double[]){1, 0}), 2 + k, 0);
    assert_int_equal(nacre_formula_uses(formula, "theta r"), !k);
    assert_false(nacre_formula_uses(formula, "theta"));
    nacre_formula_destroy(formula);
  }
  nacre_case_destroy(first);
  nacre_case_destroy(c);
}

TEST(bad_formulas_and_records_refuse_the_case) {
  const char *const cases[][2] = {
      {"heating: r*thta", "c.yaml:1: heating = r*thta: at character 3"},
      {"heating: 1 - 2", "comes to -1"},
      {"heating: 1/0", "comes to inf"},
      {"heating: -1", "a number in [0, inf), or a formula in r or theta"},
      {"heating: 0,5", "decimal comma"},
      {"heating: r > 1 ? 1 : 0", "in quotes"},
      {"gravity: lnear", "did you mean linear?"},
      {"gravity: theta", "unknown name theta"},
      {"{heating: max(r, 1), gravity: min(r, 1)}", "heating = max(r: a comma inside"},
      {"sweep.zip.heating: [1, max(r, 1)]", "put it in quotes"},
      {"tracers: [{name: a}, {name: A}]", "tracers[0] has this name already"},
      {"tracers[0].schmidt: 2", "gives no list named tracers"},
      {"tracers: [{name: ../a}]", "letters, digits"},
      {"tracers: [{schmidt: 1}]", "needs its name"},
      {"tracers: [{name: a, inner: 3}]", "is a section"},
      {"tracers: [{name: a, schmidt: {b: 3}}]", "not a map"},
      {"tracers: [{name: a, inner: {valu: 3}}]", "did you mean inner.value?"},
      {"tracers: [{name: a, inner: {value: 3}, inner.value: 3}]", "is repeated"}};
  for (size_t k = 0; k < NACRE_COUNT(cases); k++) {
    NacreCase *c = read_case(cases[k][0], "model=toy");
    expect_text(c->refusal, cases[k][1]);
    nacre_case_destroy(c);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(formulas_mean_what_they_do_on_paper),
      cmocka_unit_test(a_mistake_is_named_with_its_position),
      cmocka_unit_test(formulas_and_nested_records_survive_the_resolved_case),
      cmocka_unit_test(bad_formulas_and_records_refuse_the_case)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
