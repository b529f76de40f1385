#!/usr/bin/env bash
# A sweep as a job array: task N runs member N. `nacre check CASE.yaml` counts the members.
# With --members-per-task K, task N runs the K members from N x K on.
# Submit it again to go on: members that have finished are left alone.
#
#   sbatch --array=0-49 --ntasks=16 --time=24:00:00 array.sh CASE.yaml [KEY=VALUE ...] [-o DIR]
#
# NACRE names the program and MPIEXEC the launcher, such as "srun --mpi=pmix".
#SBATCH --job-name=nacre
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120

: "${SLURM_ARRAY_TASK_ID:?submit this with --array=0-N, where N is the last member}"

# Load your cluster's modules here.

export OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 # The ranks fill the cores.
# Open MPI 4: jobs that start together on a node must not share a session folder, and ranks get
# 10 s for a checkpoint if Slurm signals mpirun itself.
export OMPI_MCA_orte_top_session_dir=${TMPDIR:-/tmp}/ompi.$UID.${SLURM_JOB_ID:-0}.$$
export OMPI_MCA_odls_base_sigkill_timeout=10

# Slurm sends USR1 before the limit, and TERM on scancel or preemption. Both go on as USR1, since
# TERM makes mpirun kill its ranks. A shell acts on signals only while it waits for a background job.
trap 'interrupted=yes; kill -USR1 $!' USR1
trap 'interrupted=yes; kill -USR1 $!' TERM
# shellcheck disable=SC2086 # MPIEXEC may hold options.
${MPIEXEC:-mpirun} "${NACRE:-nacre}" run "$@" &

interrupted=yes
while [ "$interrupted" ]; do
  interrupted=
  wait $!
  status=$?
done
exit "$status"
