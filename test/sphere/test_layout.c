#include "check.h"
#include "sphere/layout.h"

static int draw(int trial, int what, int low, int high) {
  return low + (int)(nacre_random_uniform(1, what, trial, 0) * (high - low + 1));
}

TEST(every_mode_has_one_owner) {
  for (int trial = 0; trial < 200; trial++) {
    NacreSphere sphere = {
        draw(trial, 0, 5, 30), draw(trial, 1, 1, 50), draw(trial, 2, 1, 5), trial % 2, 6, 7};
    NacreLayout whole = nacre_layout_create(sphere);
    int asked = draw(trial, 3, 1, nacre_layout_most_ranks(&whole));
    assert_true(4 * nacre_layout_most_ranks(&whole) >= sphere.nr * sphere.lmax);
    nacre_layout_choose_ranks(&whole, asked);
    int ranks = whole.radial_ranks * whole.order_ranks;
    assert_true(ranks >= 1 && ranks <= asked);

    size_t modes = nacre_mode_index(sphere.symmetry, sphere.lmax + 1, 0);
    int *owners = nacre_alloc(modes, sizeof *owners);
    for (int rank = 0; rank < ranks; rank++) {
      NacreLayout layout = nacre_layout_create(sphere);
      nacre_layout_choose_ranks(&layout, ranks);
      assert_int_equal(layout.radial_ranks, whole.radial_ranks);
      nacre_layout_place(&layout, rank);
      for (const NacrePanel *p = layout.panels; p < layout.panels + layout.panel_count; p++)
        for (int k = 0; k < p->modes; k++)
          owners[nacre_mode_index(sphere.symmetry, p->l, p->m[k])]++;
      expect_near(nacre_layout_load(&layout, rank).field_bytes, 8.0 * (double)layout.field_size, 0);
      nacre_layout_destroy(&layout);
    }
    for (size_t mode = 0; mode < modes; mode++)
      assert_int_equal(owners[mode], 1);
    free(owners);
    nacre_layout_destroy(&whole);
  }
}

TEST(few_ranks_need_one_trade_only) {
  NacreLayout layout = nacre_layout_create((NacreSphere){73, 213, 1, false, 6, 7});
  assert_int_equal(2 * layout.rings, 320);
  assert_int_equal(layout.longitudes, 640);
  for (int ranks = 1; ranks <= 6; ranks++) {
    nacre_layout_choose_ranks(&layout, ranks);
    assert_int_equal(layout.radial_ranks, ranks);
  }
  nacre_layout_destroy(&layout);
}

TEST(sizes_are_safe_past_32_bits) {
  NacreLayout layout = nacre_layout_create((NacreSphere){1025, 4095, 1, false, 6, 7});
  nacre_layout_place(&layout, 0);
  assert_true(layout.field_size >= (size_t)1025 * 4096 * 4097);
  expect_near(nacre_layout_load(&layout, 0).field_bytes, 8.0 * (double)layout.field_size, 0);
  nacre_layout_destroy(&layout);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_mode_has_one_owner),
                                     cmocka_unit_test(few_ranks_need_one_trade_only),
                                     cmocka_unit_test(sizes_are_safe_past_32_bits)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
