// The magnetic field's keys, and which of them go together.
#pragma once

#include "nacre/case.h"

extern const NacreKey shell_magnetic_keys[];

bool shell_has_magnetic_field(const NacreCase *c);
void shell_check_magnetic(NacreCase *c);
