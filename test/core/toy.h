// A model that computes nothing, with formulas and nested records among its keys.
#pragma once

#include "nacre/model.h"

static const NacreKey mode[] = {{"l", NACRE_INTEGER, "", .required = true}, {0}};
static const NacreKey tracer[] = {
    {"name", NACRE_NAME, "", .required = true},
    {"inner.value", NACRE_REAL, "", .variables = "theta"},
    {"schmidt", NACRE_REAL, "", .fallback = "1"},
    {"inner.pattern", NACRE_RECORDS, "", .fields = mode, .variables = "theta"},
    {"inner.map", NACRE_PATH, ""},
    {"initial", NACRE_FORMULA, "", .variables = "r theta"},
    {0}};
static const NacreKey keys[] = {
    {"heating", NACRE_REAL, "", .range = "[0, inf)", .variables = "r theta"},
    {"gravity", NACRE_CHOICE, "", .choices = "linear uniform", .variables = "r"},
    {"tracers", NACRE_RECORDS, "", .fields = tracer},
    {0}};

static void compute(NacreRun *run) {
  (void)run;
}

static void plan(NacreCase *c, int ranks, NacrePlan *planned) {
  (void)c, (void)ranks, (void)planned;
}

static const NacreTask tasks[] = {{"solve", "", compute}, {0}};
static const NacreModel toy = {"toy", "", keys, tasks, .plan = plan};
