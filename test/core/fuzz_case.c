// libFuzzer's entry to the case reader. Whatever it accepts must print as a case that reads back
// the same, and whatever it refuses must come with a message.
#include "core/case/sweep.h"
#include "core/run/plan.h"
#include "core/toy.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const NacreModel *models[] = {NULL, &toy, NULL};

static void check_round_trip(const NacreCase *c) {
  NACRE_SCOPED char *yaml = nacre_case_yaml(c, NULL), *error = NULL;
  NacreSettings settings = {0}, nothing = {"nothing"};
  if (!nacre_settings_parse(&settings, yaml, strlen(yaml), "stored", NACRE_STORED, &error))
    abort();
  NacreCase *again = nacre_case_resolve(models, &nothing, &settings);
  NACRE_SCOPED char *second = again->refusal ? NULL : nacre_case_yaml(again, NULL);
  if (!second || strcmp(yaml, second) != 0) {
    fprintf(stderr, "%s\n%s\n", yaml, second ? second : again->refusal);
    abort();
  }
  nacre_case_destroy(again);
  nacre_settings_clear(&settings);
}

static void check_settings(const NacreSettings *settings) {
  NacreCase *c = nacre_case_resolve(models, settings, NULL);
  NacrePlan planned = nacre_plan_make(c, 2);
  if (!c->refusal)
    check_round_trip(c);
  nacre_plan_clear(&planned);
  nacre_case_destroy(c);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  models[0] = nacre_models[0];
  NACRE_SCOPED char *text = memcpy(nacre_alloc(size + 1, 1), data, size), *error = NULL;
  NacreSettings settings = {0};
  NacreSweep sweep = {0};
  if (!nacre_settings_parse(&settings, text, size, "fuzz", NACRE_FILE, &error) ||
      !nacre_sweep_read(&sweep, &settings, &error)) {
    if (!error)
      abort();
  } else if (sweep.count && !sweep.chain) {
    NacreSettings member = nacre_sweep_settings(&sweep, sweep.count - 1, "folder");
    check_settings(&member);
    nacre_settings_clear(&member);
  } else {
    check_settings(&sweep.base);
  }
  nacre_sweep_clear(&sweep);
  nacre_settings_clear(&settings);
  return 0;
}
