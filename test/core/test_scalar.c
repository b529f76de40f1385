#include "check.h"

#include "core/case/document.h"
#include "nacre/random.h"
#include "nacre/scalar.h"
#include "nacre/text.h"

#include <string.h>

TEST(reals_read_back_exactly) {
  for (int i = 0; i < 20000; i++) {
    double value = ldexp(nacre_random_normal(1, 0, i, 0), i % 1800 - 900), back;
    NACRE_SCOPED char *text = nacre_real_text(value);
    assert_true(nacre_parse_real(text, &back));
    expect_near(back, value, 0);
  }
  NACRE_SCOPED char *million = nacre_real_text(1e6), *tenth = nacre_real_text(0.1);
  assert_string_equal(million, "1.0e+06");
  assert_string_equal(tenth, "0.1");
}

TEST(what_is_not_a_number_is_refused) {
  const char *const texts[] = {"",      "-",     ".",     "1e",     "0x10",  "nan",  ".nan", "1,5",
                               "1 000", "1.2.3", "1e400", "1e-400", "1_000", "10^5", "5%",   "--1"};
  double value;
  for (size_t i = 0; i < NACRE_COUNT(texts); i++)
    assert_false(nacre_parse_real(texts[i], &value));
}

TEST(integers_are_whole_and_exact) {
  int64_t value;
  assert_true(nacre_parse_integer("9007199254740993", &value) && value == 9007199254740993);
  assert_true(nacre_parse_integer("2.5d3", &value) && value == 2500);
  assert_true(nacre_parse_integer("010", &value) && value == 10);
  assert_false(nacre_parse_integer("9223372036854775808", &value));
  assert_false(nacre_parse_integer("1e-1", &value));
  assert_false(nacre_parse_integer(".inf", &value));
}

TEST(durations_need_a_unit) {
  const struct {
    const char *text;
    double seconds;
  } good[] = {{"0.2s", 0.2},   {"30m", 1800},      {"12:00:00", 43200}, {"1-02:03:04", 93784},
              {"1h30m", 5400}, {"2 Days", 172800}, {"1.0e-06s", 1e-6},  {".inf", INFINITY}};
  const char *const bad[] = {"", "30", "12:00", "1:60:00", "1h30", "3 weeks", "-1s", "1:00:00s"};
  double seconds;
  for (size_t i = 0; i < NACRE_COUNT(good); i++) {
    assert_true(nacre_parse_duration(good[i].text, &seconds));
    assert_true(seconds == good[i].seconds);
  }
  for (size_t i = 0; i < NACRE_COUNT(bad); i++)
    assert_false(nacre_parse_duration(bad[i], &seconds));
}

TEST(only_a_closed_end_is_in_range) {
  assert_true(nacre_in_range("[0, 1)", 0) && !nacre_in_range("[0, 1)", 1));
  assert_true(nacre_in_range("(0, inf]", INFINITY) && !nacre_in_range("(0, inf]", 0));
  assert_false(nacre_in_range("(-inf, inf)", -INFINITY) || nacre_in_range(NULL, INFINITY));
}

TEST(quoted_text_reads_back) {
  const char *const parts[] = {"\"",   "\\",   "\n", "\t",     " ",        "#",      ": ", "'",
                               "\x01", "\x7f", "é",  "\u2028", "\xc2\x85", "\ufeff", "🌊",  "null"};
  for (int trial = 0; trial < 500; trial++) {
    NACRE_SCOPED char *text = nacre_copy(""), *error = NULL;
    for (int i = 0; i <= trial % 90; i++)
      nacre_append(&text, "%s", parts[(int)(16 * nacre_random_uniform(2, 0, trial, i))]);
    NACRE_SCOPED char *quoted = nacre_document_quote(text);
    NacreNode node;
    assert_true(nacre_document_parse(quoted, strlen(quoted), "test", true, &node, &error));
    assert_string_equal(node.text, text);
    nacre_node_clear(&node);
  }
  assert_null(nacre_document_quote("caf\xe9"));
}

TEST(a_split_covers_more_than_32_bits) {
  int64_t total = (INT64_C(1) << 61) + 5;
  assert_true(nacre_split(total, 4096, 0) == 0 && nacre_split(total, 4096, 4096) == total);
  assert_true(nacre_split(total, 4096, 5) - nacre_split(total, 4096, 4) == (INT64_C(1) << 49) + 1);
  assert_true(nacre_split(total, 4096, 6) - nacre_split(total, 4096, 5) == INT64_C(1) << 49);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(reals_read_back_exactly),
                                     cmocka_unit_test(what_is_not_a_number_is_refused),
                                     cmocka_unit_test(integers_are_whole_and_exact),
                                     cmocka_unit_test(durations_need_a_unit),
                                     cmocka_unit_test(only_a_closed_end_is_in_range),
                                     cmocka_unit_test(quoted_text_reads_back),
                                     cmocka_unit_test(a_split_covers_more_than_32_bits)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
