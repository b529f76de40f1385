// What Slurm says about the job that this process is in. None of these functions communicates.
#pragma once

// Until the job's time limit as it was when the job started, or INFINITY.
double nacre_slurm_seconds_left(void);

// The same as the controller has it now, or NAN if it does not answer.
double nacre_slurm_ask_seconds_left(void);

// The job's index in its array, as text, or NULL if it is no task of an array.
const char *nacre_slurm_array_task(void);
