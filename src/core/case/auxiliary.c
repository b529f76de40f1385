#include "core/case/case.h"

NacreCase *nacre_case_auxiliary(const NacreCase *c, const char *yaml) {
  NacreCase *auxiliary = nacre_case_recall((const NacreModel *[]){c->model, NULL}, yaml, c->source);
  if (auxiliary->refusal)
    nacre_abort("%s", auxiliary->refusal);
  return auxiliary;
}

void nacre_case_release(NacreCase *auxiliary) {
  nacre_case_destroy(auxiliary);
}
