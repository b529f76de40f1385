#include "nacre/values.h"

#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static NacreValue *find(const NacreValues *values, const char *name) {
  for (size_t i = 0; i < values->count; i++)
    if (!strcmp(values->items[i].name, name))
      return &values->items[i];
  return NULL;
}

void nacre_values_set(NacreValues *values, const char *name, double value) {
  NacreValue *item = find(values, name);
  if (item)
    item->value = value;
  else
    NACRE_APPEND(values->items, values->count) = (NacreValue){nacre_copy(name), value};
}

double nacre_values_get(const NacreValues *values, const char *name) {
  const NacreValue *item = find(values, name);
  return item ? item->value : NAN;
}

bool nacre_values_has(const NacreValues *values, const char *name) {
  return find(values, name);
}

void nacre_values_clear(NacreValues *values) {
  for (size_t i = 0; i < values->count; i++)
    free(values->items[i].name);
  free(values->items);
  *values = (NacreValues){0};
}
