// The product's test, for whichever precision includes it.
#include "check.h"
#include "sphere/product.h"

static Real *random_reals(int count, int stream) {
  Real *values = nacre_alloc(count, sizeof *values);
  for (int k = 0; k < count; k++)
    values[k] = (Real)nacre_random_normal(1, stream, k, 0);
  return values;
}

static void plain_product(const Product *p) {
  for (int i = 0; i < p->rows; i++)
    for (int j = 0; j < p->columns; j++) {
      Real sum = p->adds ? p->c[i * p->c_row + j] : 0;
      for (int k = 0; k < p->depth; k++)
        sum += p->a[i * p->a_row + k * p->a_column] * p->b[k * p->b_row + j];
      p->c[i * p->c_row + j] = sum;
    }
}

// Every mix of whole and partial tiles, with A stored either way, and C set or added to. C's
// margins must stay as they are.
TEST(matches_the_reference) {
  enum { MOST = 20, WIDTH = 10 * LANES };
  Real *a = random_reals(MOST * MOST, 0), *b = random_reals(MOST * WIDTH, 1);
  for (int rows = 0; rows < MOST; rows++)
    for (int trial = 0; trial < 2 * WIDTH / LANES; trial++) {
      const int columns = trial / 2 * LANES, by_rows = trial % 2;
      Real *fast = random_reals(MOST * WIDTH, 2), *plain = random_reals(MOST * WIDTH, 2);
      int depth = (7 * rows + columns / LANES) % MOST;
      Product p = {rows, columns, depth, a,    by_rows ? MOST : 1, by_rows ? 1 : MOST,
                   b,    WIDTH,   fast,  WIDTH};
      p.adds = (rows + trial / 2) % 2;
      REAL(nacre_product)(&p);
      p.c = plain;
      plain_product(&p);
      for (int k = 0; k < MOST * WIDTH; k++)
        expect_near(fast[k], plain[k], sizeof(Real) == 4 ? 1e-5 : 1e-14);
      free(fast);
      free(plain);
    }
  free(a);
  free(b);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(matches_the_reference)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
