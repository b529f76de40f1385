#include "core/run/log.h"

#include "nacre/text.h"
#include "nacre/timers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool parent_has_terminal(int descriptor) {
  NACRE_SCOPED char *link = nacre_format("/proc/%d/fd/%d", (int)getppid(), descriptor);
  char target[64] = "";
  return readlink(link, target, sizeof target - 1) > 0 &&
         (nacre_starts_with(target, "/dev/pts/") || nacre_starts_with(target, "/dev/tty"));
}

// mpirun gives its ranks a pseudo-terminal for standard output, even when its own goes to a file,
// but never for standard error. Then it is mpirun's output that counts.
static bool on_terminal(void) {
  return isatty(STDOUT_FILENO) && (isatty(STDERR_FILENO) || (parent_has_terminal(STDOUT_FILENO) &&
                                                             parent_has_terminal(STDERR_FILENO)));
}

NacreLog nacre_log_open(const char *folder, bool quiet) {
  NACRE_SCOPED char *path = nacre_format("%s/log.txt", folder);
  return (NacreLog){fopen(path, "ae"), !quiet, !quiet && on_terminal(), .seconds_left = NAN};
}

static void erase_bar(NacreLog *log) {
  if (log->bar_shown)
    fputs("\r\033[K", stdout);
  log->bar_shown = false;
}

void nacre_log_close(NacreLog *log) {
  erase_bar(log);
  fflush(stdout);
  if (log->file)
    fclose(log->file);
  *log = (NacreLog){0};
}

static void put_line(FILE *file, const char *line) {
  if (file) {
    fprintf(file, "%s\n", line);
    fflush(file);
  }
}

void nacre_log_line(NacreLog *log, const char *line) {
  erase_bar(log);
  put_line(log->file, line);
  put_line(log->to_stdout ? stdout : NULL, line);
}

bool nacre_log_wants_progress(const NacreLog *log) {
  return (log->file || log->to_stdout) &&
         nacre_clock() >= (log->terminal ? log->next_bar : log->next_line);
}

static void draw_bar(NacreLog *log, double fraction, const char *line) {
  enum { WIDTH = 16 };
  struct winsize window = {0};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
  int columns = window.ws_col > WIDTH + 4 ? window.ws_col : 80, full = (int)(fraction * WIDTH);
  printf("\r[%.*s%*s] %.*s\033[K", full, "################", WIDTH - full, "", columns - WIDTH - 4,
         line);
  fflush(stdout);
  log->bar_shown = true;
}

void nacre_log_progress(NacreLog *log, double fraction, const char *details) {
  double now = nacre_clock();
  if (log->began == 0)
    log->began = log->marked_at = now;
  else if (fraction > log->marked_fraction && now > log->marked_at + 0.5)
    log->seconds_left = (1 - fraction) * (now - log->marked_at) / (fraction - log->marked_fraction);
  NACRE_SCOPED char *left = nacre_seconds_text(log->seconds_left);
  NACRE_SCOPED char *line =
      isnan(log->seconds_left)
          ? nacre_format("%3.0f%%  %s", 100 * fraction, details)
          : nacre_format("%3.0f%%  %s left  %s", 100 * fraction, left, details);
  if (now >= log->next_line) {
    put_line(log->file, line);
    put_line(log->to_stdout && !log->terminal ? stdout : NULL, line);
    // Often at first, and every ten minutes in the end.
    log->next_line = now + fmin(600, fmax(2, (now - log->began) / 4));
    log->marked_at = now;
    log->marked_fraction = fraction;
  }
  if (log->terminal)
    draw_bar(log, fraction, line);
  log->next_bar = now + 0.2;
}
