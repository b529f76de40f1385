// response.h5: the periodic fields, and a scan's curves and resonances.
#pragma once

#include "models/shell/linear/scan.h"

// What a scale of 1 stands for: a frequency in units of Ω or, without rotation, of ν/D².
double shell_frequency_unit(const Physics *physics);

// Collective. Rank 0 has the response's waves. The scan may be empty.
void shell_write_response(NacreRun *run, const ResponseQuestion *question, const Response *response,
                          const Scan *scan);
