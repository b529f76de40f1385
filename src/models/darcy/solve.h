// Task solve: the forward problem for one field.
#pragma once

#include "models/darcy/problem.h"
#include "nacre/model.h"

void darcy_solve_plan(const Problem *problem, int ranks, NacrePlan *plan);
void darcy_solve(NacreRun *run);
