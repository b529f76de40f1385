// Running a sweep: its index, the groups of ranks, and who takes which member.
#include "core/case/sweep.h"

#include "core/base/version.h"
#include "core/files/disk.h"
#include "core/run/folder.h"
#include "core/run/summary.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  const NacreSweep *sweep;
  NacreJob *job;
  MPI_Comm comm;
  const char *folder;
  int left, *queue; // The members still to run, in order.
  double *wall_limits;
  int group_size, groups;
} Pool;

static char *member_folder(const Pool *pool, int member) {
  return nacre_format("%s/%s", pool->folder, nacre_sweep_name(pool->sweep, member));
}

// Collective.
static NacreCase *member_case(const Pool *pool, int member) {
  NACRE_SCOPED char *folder = member_folder(pool, member);
  NacreSettings settings = nacre_sweep_settings(pool->sweep, member, pool->folder);
  NacreCase *c = nacre_folder_resolve(pool->job->models, pool->comm, &settings, folder);
  nacre_settings_clear(&settings);
  return c;
}

static bool refuse_member(NacreCase *c, int member, char **error) {
  bool accepted = !c->refusal || nacre_set_error(error, "%s (in member %d)", c->refusal, member);
  nacre_case_destroy(c);
  return accepted;
}

// A used folder takes the same sweep, or one with more members at its end.
static bool check_index(const Pool *pool, char **error) {
  NACRE_SCOPED char *path = nacre_format("%s/" NACRE_SWEEP_INDEX, pool->folder);
  NACRE_SCOPED char *yaml = nacre_format("%s/case.yaml", pool->folder);
  if (nacre_rank(pool->comm))
    return nacre_agree(pool->comm, error);
  bool has_case = nacre_disk_exists(yaml); // Asked first, as it is written last.
  json_auto_t *index = json_load_file(path, 0, NULL);
  if (has_case && !index)
    nacre_set_error(error, "%s holds a case that is no sweep: give -o another folder",
                    pool->folder);
  const json_t *members = json_object_get(index, "members");
  for (int member = 0; member < (int)json_array_size(members); member++) {
    const char *before = nacre_json_text(json_array_get(members, member), "folder");
    const char *now = nacre_sweep_name(pool->sweep, member);
    if (!now || strcmp(before, now) != 0)
      nacre_set_error(
          error,
          "%s: sweep: member %d in %s is %s, and would now be %s. A used sweep can only "
          "gain members at its end: give -o another folder",
          pool->sweep->base.source, member, pool->folder, before, now ? now : "gone");
  }
  return nacre_agree(pool->comm, error);
}

// Collective, under the sweep's lock.
static bool write_index(const Pool *pool, char **error) {
  if (!check_index(pool, error))
    return false;
  NACRE_SCOPED char *path = nacre_format("%s/" NACRE_SWEEP_INDEX, pool->folder);
  NACRE_SCOPED char *yaml = nacre_format("%s/case.yaml", pool->folder);
  json_auto_t *index = json_pack("{s:i, s:s, s:O}", "format_version", NACRE_FORMAT_VERSION,
                                 "nacre_version", nacre_version, "members", pool->sweep->members);
  if (!nacre_rank(pool->comm) && nacre_json_write(path, index, error))
    nacre_disk_write(yaml, pool->sweep->case_yaml, error);
  return nacre_agree(pool->comm, error);
}

static bool index_is_current(const Pool *pool) {
  NACRE_SCOPED char *yaml = nacre_format("%s/case.yaml", pool->folder), *error = NULL;
  NACRE_SCOPED char *text = nacre_share_file(pool->comm, yaml, SIZE_MAX, NULL, &error);
  return text && !strcmp(text, pool->sweep->case_yaml);
}

// Checks each member against its folder, and queues those with work left. Members that failed
// before go last, lest they use up every job.
static bool fill_queue(Pool *pool, char **error) {
  int count = pool->sweep->count, failed = 0;
  NACRE_SCOPED int *last = nacre_alloc(count, sizeof *last);
  for (int member = 0; member < count; member++) {
    NacreCase *c = member_case(pool, member);
    NACRE_SCOPED char *folder = member_folder(pool, member);
    NacreFolderState state = c->refusal ? NACRE_DONE : nacre_folder_state(pool->comm, folder, c);
    if (state == NACRE_FAILED_BEFORE && !pool->sweep->chain)
      last[failed++] = member;
    else if (state != NACRE_DONE)
      pool->queue[pool->left++] = member;
    pool->wall_limits[member] = nacre_case_number_or(c, "time.wall_limit", INFINITY);
    if (!refuse_member(c, member, error))
      return false;
  }
  memcpy(pool->queue + pool->left, last, failed * sizeof *last);
  pool->left += failed;
  return true;
}

typedef enum { FITS, PLAN_REFUSED, TOO_LARGE } Fit;

static Fit try_group_size(Pool *pool, int size, char **error) {
  pool->group_size = size;
  int room = pool->sweep->chain ? 1 : nacre_ranks(pool->comm) / size;
  pool->groups = room < pool->left ? room : pool->left;
  free(*error);
  *error = NULL;
  for (int i = 0; i < pool->left; i++) {
    NacreCase *c = member_case(pool, pool->queue[i]);
    NacrePlan plan = nacre_plan_make(c, size);
    Fit fit = c->refusal ? PLAN_REFUSED : TOO_LARGE;
    plan.ranks = size; // Groups are laid side by side whether or not all their ranks work.
    nacre_plan_require_memory(&plan, pool->job->memory, pool->groups, c);
    nacre_plan_clear(&plan);
    if (!refuse_member(c, pool->queue[i], error))
      return fit;
  }
  return FITS;
}

// Many small groups waste least. They grow if memory is short, and shrink if a model cannot use
// them. All are equal, so a member's result does not depend on which group gets to it first.
static bool choose_groups(Pool *pool, int size, char **error) {
  int ranks = nacre_ranks(pool->comm);
  if (size)
    return try_group_size(pool, size, error) == FITS;
  size = pool->sweep->chain ? ranks : ranks > pool->left ? ranks / pool->left : 1;
  Fit fit = try_group_size(pool, size, error);
  while (fit == TOO_LARGE && size < ranks)
    fit = try_group_size(pool, size = ranks / (ranks / (size + 1)), error);
  while (fit == PLAN_REFUSED && size > 1)
    fit = try_group_size(pool, --size, error);
  return fit == FITS;
}

static NacreOutcome run_member(const Pool *pool, MPI_Comm group, int member, char **message) {
  NACRE_SCOPED char *folder = member_folder(pool, member);
  NacreSettings settings = nacre_sweep_settings(pool->sweep, member, pool->folder);
  NacreOutcome outcome = nacre_run(pool->job, group, &settings, folder, message);
  nacre_settings_clear(&settings);
  return outcome;
}

NacreOutcome nacre_sweep_run_member(const NacreSweep *sweep, NacreJob *job, MPI_Comm comm,
                                    const char *folder, int member, char **message) {
  Pool pool = {sweep, job, comm, folder};
  NacreCase *c = member_case(&pool, member);
  NacrePlan plan = nacre_plan_make(c, nacre_ranks(comm));
  nacre_plan_clear(&plan);
  if (!refuse_member(c, member, message) || !check_index(&pool, message))
    return NACRE_REFUSED;
  if (!index_is_current(&pool)) {
    int lock; // The tasks of an array start together, and each holds it for a moment.
    bool written = nacre_folder_take(comm, folder, job->lock, 60, &lock, message) &&
                   (index_is_current(&pool) || write_index(&pool, message));
    if (lock >= 0)
      close(lock);
    if (!written)
      return NACRE_FAILED;
  }
  return run_member(&pool, comm, member, message);
}

// A group claims a place in the queue by making a folder, which is atomic on every file system
// and needs no rank to act as a server.
static char *claim_path(const Pool *pool, int place) {
  return place < 0 ? nacre_format("%s/.claims/stop", pool->folder)
                   : nacre_format("%s/.claims/%d", pool->folder, place);
}

static void clear_claims(const Pool *pool) {
  NACRE_SCOPED char *claims = nacre_format("%s/.claims", pool->folder);
  if (nacre_rank(pool->comm) || !nacre_disk_exists(claims))
    return;
  for (int place = -1; place < pool->sweep->count; place++) {
    NACRE_SCOPED char *path = claim_path(pool, place);
    rmdir(path);
  }
  rmdir(claims);
}

// If the claim cannot be made for another reason, the member's own lock still guards it.
static bool claim(const Pool *pool, MPI_Comm group, int place) {
  NACRE_SCOPED char *path = claim_path(pool, place);
  return pool->groups == 1 ||
         nacre_share(group, !nacre_rank(group) && (!mkdir(path, 0777) || errno != EEXIST));
}

static bool must_stop(const Pool *pool, MPI_Comm group, int member) {
  int reasons = nacre_job_stop_reasons(pool->job, group, pool->wall_limits[member], 0);
  MPI_Allreduce(MPI_IN_PLACE, &reasons, 1, MPI_INT, MPI_BOR, group);
  return reasons;
}

static void announce(const Pool *pool, MPI_Comm group, int member, const char *news, FILE *stream) {
  if (!nacre_rank(group))
    fprintf(stream, "%smember %s: %s\n", stream == stderr ? "nacre: " : "",
            nacre_sweep_name(pool->sweep, member), news);
  fflush(stream);
}

// Counts each outcome in `tally`, on the group's first rank.
static void work_through_queue(const Pool *pool, MPI_Comm group, int index, int *tally) {
  // A group's first member is its own, and runs whatever the time, so that every job gets on.
  for (int place = index; place < pool->left; place = (int)fmax(place + 1, pool->groups)) {
    int member = pool->queue[place];
    if (place != index && must_stop(pool, group, member))
      return;
    if (place != index && !claim(pool, group, place))
      continue;
    announce(pool, group, member, "started", stdout);
    NACRE_SCOPED char *message = NULL;
    NacreOutcome outcome = run_member(pool, group, member, &message);
    tally[outcome] += !nacre_rank(group);
    announce(pool, group, member,
             message                    ? message
             : outcome == NACRE_STOPPED ? "stopped"
                                        : "finished",
             message ? stderr : stdout);
    if (outcome >= NACRE_STALLED || (pool->sweep->chain && outcome > NACRE_MISSED))
      return;
  }
}

static void pass_on_signal(void *job) {
  nacre_job_stop_reasons(job, MPI_COMM_WORLD, INFINITY, 0);
}

static NacreOutcome run_queue(Pool *pool, char **message) {
  NacreJob *job = pool->job;
  int rank = nacre_rank(pool->comm), index = rank / pool->group_size;
  int tally[NACRE_STOPPED + 1] = {0};
  NACRE_SCOPED char *stop_file = claim_path(pool, -1), *claims = nacre_disk_parent(stop_file);
  clear_claims(pool);
  if (!rank && nacre_disk_make_folder(claims, message))
    printf("%d of %d members to run, %d at a time, on %d rank%s each\n", pool->left,
           pool->sweep->count, pool->groups, pool->group_size, pool->group_size > 1 ? "s" : "");
  if (!nacre_agree(pool->comm, message))
    return NACRE_FAILED;
  job->stop_file = stop_file;
  job->runs_at_once = pool->groups;
  job->quiet = pool->groups > 1;
  MPI_Comm group;
  MPI_Comm_split(pool->comm, index < pool->groups ? index : MPI_UNDEFINED, 0, &group);
  if (group != MPI_COMM_NULL) {
    work_through_queue(pool, group, index, tally);
    MPI_Comm_free(&group);
  }
  nacre_idle_barrier(pool->comm, pass_on_signal, job);
  job->stop_file = NULL;
  MPI_Allreduce(MPI_IN_PLACE, tally, NACRE_COUNT(tally), MPI_INT, MPI_SUM, pool->comm);
  clear_claims(pool);

  int broken = tally[NACRE_FAILED] + tally[NACRE_REFUSED], failed = broken + tally[NACRE_MISSED];
  int waiting = pool->left - tally[NACRE_FINISHED] - failed;
  if (!rank)
    printf("%d finished, %d failed, %d left: see `nacre status %s`\n",
           pool->sweep->count - failed - waiting, failed, waiting, pool->folder);
  // Stopped outranks failed, so that a job that requeues itself carries on with the others.
  if (waiting && !(pool->sweep->chain && broken) && (tally[NACRE_STOPPED] || waiting < pool->left))
    return NACRE_STOPPED;
  return tally[NACRE_REFUSED] ? NACRE_REFUSED : failed || waiting ? NACRE_FAILED : NACRE_FINISHED;
}

static NacreOutcome run_pool(Pool *pool, int group_size, char **message) {
  if (!check_index(pool, message) || !fill_queue(pool, message))
    return NACRE_REFUSED;
  if (!pool->left) {
    if (!nacre_rank(pool->comm))
      printf("all %d members of %s have finished already\n", pool->sweep->count, pool->folder);
    return NACRE_FINISHED;
  }
  if (!choose_groups(pool, group_size, message))
    return NACRE_REFUSED;
  int lock;
  NacreOutcome outcome = NACRE_FAILED;
  if (nacre_folder_take(pool->comm, pool->folder, pool->job->lock, NACRE_LOCK_PATIENCE, &lock,
                        message) &&
      write_index(pool, message))
    outcome = run_queue(pool, message);
  if (lock >= 0)
    close(lock);
  return outcome;
}

NacreOutcome nacre_sweep_run(const NacreSweep *sweep, NacreJob *job, MPI_Comm comm,
                             const char *folder, int group_size, char **message) {
  NACRE_SCOPED int *queue = nacre_alloc(sweep->count, sizeof *queue);
  NACRE_SCOPED double *wall_limits = nacre_alloc(sweep->count, sizeof *wall_limits);
  Pool pool = {sweep, job, comm, folder, .queue = queue, .wall_limits = wall_limits};
  return run_pool(&pool, group_size, message);
}
