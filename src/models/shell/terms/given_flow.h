// A flow that is given, and not solved for: see given_flow.c.
#pragma once

#include "nacre/case.h"

bool shell_flow_is_given(const NacreCase *c);
