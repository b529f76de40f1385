#!/usr/bin/env bash
# A job that goes back into the queue each time it runs out of time, until the case has finished
# or failed. It takes a run, a whole sweep, a chain or, with --array, one member a task.
# scancel ends it for good.
#
#   sbatch --ntasks=64 --time=24:00:00 requeue.sh CASE.yaml [KEY=VALUE ...] [-o DIR]
#
# NACRE names the program and MPIEXEC the launcher, such as "srun --mpi=pmix".
#SBATCH --job-name=nacre
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

# Load your cluster's modules here.

export OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 # The ranks fill the cores.
# Open MPI 4: jobs that start together on a node must not share a session folder, and ranks get
# 10 s for a checkpoint if Slurm signals mpirun itself.
export OMPI_MCA_orte_top_session_dir=${TMPDIR:-/tmp}/ompi.$UID.${SLURM_JOB_ID:-0}.$$
export OMPI_MCA_odls_base_sigkill_timeout=10

# Slurm sends USR1 before the limit, and TERM on scancel or preemption. Both go on as USR1, since
# TERM makes mpirun kill its ranks. A shell acts on signals only while it waits for a background job.
ended=
trap 'interrupted=yes; kill -USR1 $!' USR1
trap 'interrupted=yes; ended=yes; kill -USR1 $!' TERM
# shellcheck disable=SC2086 # MPIEXEC may hold options.
${MPIEXEC:-mpirun} "${NACRE:-nacre}" run "$@" &

interrupted=yes
while [ "$interrupted" ]; do
  interrupted=
  wait $!
  status=$?
done

# One task of an array has the array's own number, which alone would name all of the tasks.
job=${SLURM_JOB_ID:-}
[ "$job" != "${SLURM_ARRAY_JOB_ID:-none}" ] || job+=_$SLURM_ARRAY_TASK_ID

# Slurm itself requeues a job that it preempts, and a cancelled one must stay cancelled.
if [ "$status" = 75 ] && { [ ! "$ended" ] || [ "$(squeue -h -j "$job" -o %r)" = TimeLimit ]; }; then
  for delay in 10 60 0; do # The controller may be busy.
    scontrol requeue "$job" && break
    sleep "$delay"
  done
fi
exit "$status"
