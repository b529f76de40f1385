# `make` builds build/nacre and installs nothing; `make help` lists the rest.

VERSION := 0.1.0
RELEASE := nacre-$(VERSION)

BUILD   ?= build
PREFIX  ?= /usr/local
MPIEXEC ?= mpiexec
# Whether the libraries come from an active conda environment, as environment.yml makes one.
CONDA_PETSC = $(if $(CONDA_PREFIX),$(wildcard $(CONDA_PREFIX)/include/petsc.h))
# Debian's Python modules belong to this interpreter, which may not be first on PATH.
PYTHON  ?= $(if $(CONDA_PETSC)$(PETSC_DIR),python3,/usr/bin/python3)
ifeq ($(origin CC),default)
CC := mpicc
endif

# The processor that will run the program: ARCH=x86-64-v3, ARCH=znver3, ...
ARCH   ?= native
CFLAGS ?= -O3 -g

# pkg-config names. Debian gives parallel HDF5 and netCDF their own. Many builds of HDF5 have none,
# and are found on the compiler's paths.
ifdef PETSC_DIR
export PKG_CONFIG_PATH := $(PETSC_DIR)/$(PETSC_ARCH)/lib/pkgconfig:$(PKG_CONFIG_PATH)
endif
ifdef SLEPC_DIR
export PKG_CONFIG_PATH := $(SLEPC_DIR)/$(PETSC_ARCH)/lib/pkgconfig:$(PKG_CONFIG_PATH)
endif
found     = $(firstword $(foreach name,$1,$(shell pkg-config --exists $(name) 2>/dev/null && echo $(name))))
HDF5     ?= $(call found,hdf5-openmpi hdf5)
NETCDF   ?= $(or $(call found,netcdf-mpi),netcdf)
BLAS     ?= openblas
PACKAGES  = SLEPc PETSc $(NETCDF) $(HDF5) fftw3 $(BLAS) muparser yaml-0.1 jansson zlib

# Each is worked out on first use, which is after `make setup` has installed the libraries.
once = $(eval $1 := $$($2))$($1)
# pkgconf leaves out the folders that modules have put on the compiler's paths.
QUERY         = env -u LIBRARY_PATH -u CPATH -u C_INCLUDE_PATH PKG_CONFIG_PATH='$(PKG_CONFIG_PATH)' pkg-config
# Debian's netcdf-mpi names the wrong folder for its headers.
FIND_INCLUDES = $(patsubst -I%,-isystem %,$(shell $(QUERY) --cflags $(PACKAGES)) \
                  $(if $(filter netcdf-mpi,$(NETCDF)),-I$(shell $(QUERY) --variable=prefix netcdf-mpi)/include))
# The program remembers where its libraries are, so that it runs without their modules loaded. The
# older kind of run path also serves the libraries that those need. CUDA's stubs are only to link with.
MODULE_LIBS   = $(addprefix -L,$(filter-out %/stubs %/stubs/,$(filter /%,$(subst :, ,$(LIBRARY_PATH)))))
FIND_LIBS     = -lhdf5_hl -lhdf5 $(shell echo $$($(QUERY) --libs $(PACKAGES)) $(MODULE_LIBS) | \
                  sed -E 's/(^| )-L([^ ]+)/& -Wl,-rpath,\2/g') -Wl,--disable-new-dtags -lm
INCLUDES      = $(call once,INCLUDES,FIND_INCLUDES)
LIBS          = $(call once,LIBS,FIND_LIBS)

WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
           -Wno-psabi -Wno-missing-field-initializers
LANGUAGE = -std=gnu11 -D_GNU_SOURCE -Iinclude -Isrc -Itest $(INCLUDES) $(CPPFLAGS)
# Never -ffast-math: it would hide the NaNs that reveal a blow-up.
COMPILE  = $(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -march=$(ARCH) -ffp-contract=fast -fno-math-errno
LINK     = @echo "  LD $@" && $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(LIBS) $(LDLIBS)

# A file named *_real.c is compiled twice: in double precision, and with -DNACRE_SINGLE.
objects = $(patsubst %.c,$(BUILD)/%.o,$1) $(patsubst %.c,$(BUILD)/%.single.o,$(filter %_real.c,$1))
SOURCES := $(sort $(shell find src -name "*.c"))
CORE    := $(call objects,$(filter src/core/%,$(SOURCES)))
CLI     := $(call objects,$(filter-out src/cli/models.c,$(filter src/cli/%,$(SOURCES))))
SOLVERS := $(call objects,$(filter-out src/core/% src/cli/%,$(SOURCES)))
UNITS   := $(patsubst %.c,$(BUILD)/%,$(wildcard test/*/test_*.c))
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/*/fuzz_*.c))
HEAT    := $(call objects,$(wildcard test/heat/*.c))
PROGRAM := $(CLI) $(BUILD)/src/cli/models.o $(SOLVERS) $(CORE)
PLAIN   := $(patsubst %.c,$(BUILD)/%,$(wildcard test/bench/plain_*.c))

.PHONY: all help setup demo test unit verify sanitize fuzz fuzzers bench lint tidy format install dist clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/nacre $(BUILD)/libnacre.a $(BUILD)/nacre.pc

help:
	@echo 'make           build $(BUILD)/nacre and its library'
	@echo 'make demo      install what is missing, build, and run a small ocean'
	@echo 'make test      install what is missing, build, and run the tests'
	@echo 'make verify    the long tests: reference cases, kills, Slurm, MPICH, ParaView; it resumes'
	@echo 'make sanitize  the unit and input tests under ASan and UBSan'
	@echo 'make fuzz      fuzz each reader of input for FUZZ_SECONDS'
	@echo 'make bench     time each model beside its peers; BENCH_ARGS=MODEL picks one'
	@echo 'make lint      formatter and linters; `make format` reformats'
	@echo 'make install   copy the programs, library, cases, job scripts and manual under PREFIX'
	@echo 'make dist      pack the source as $(RELEASE).tar.gz'

$(BUILD)/nacre: $(PROGRAM) $(BUILD)/check-libraries
	$(LINK)

# The program's own objects, joined into one so that every name without the prefix can be hidden.
OBJCOPY ?= objcopy
$(BUILD)/libnacre.a: $(filter-out %/cli/main.o,$(PROGRAM))
	@echo "  AR $@"
	@$(LD) -r -o $(@:.a=.o) $^
	@$(OBJCOPY) --wildcard --keep-global-symbol='nacre_*' $(@:.a=.o)
	@rm -f $@ && $(AR) rcs $@ $(@:.a=.o) && rm $(@:.a=.o)

$(BUILD)/nacre.pc: $(BUILD)/libraries $(BUILD)/commit
	@printf '%s\n' 'prefix=$${pcfiledir}/../..' 'Name: Nacre' 'Version: $(VERSION)' \
	  'Description: MPI solvers for spherical shells and lattices' \
	  'Cflags: -I$${prefix}/include $(filter -I%,$(subst -isystem ,-I,$(INCLUDES)))' \
	  'Libs: -L$${prefix}/lib -lnacre $(LDFLAGS) $(LIBS) $(LDLIBS)' > $@

$(BUILD)/check-libraries: scripts/check-libraries.c $(BUILD)/libraries $(BUILD)/flags
	@$(CC) $(LANGUAGE) -Wfatal-errors $(LDFLAGS) -o $@ $< $(LIBS) $(LDLIBS) -ldl && $(PROBE) $@ || \
	  { echo 'Nacre cannot use these libraries, for the reason above: see doc/building.md.'; exit 1; }

# The same commands with a model whose answers are known exactly, for testing core.
$(BUILD)/nacre-heat: $(CLI) $(HEAT) $(CORE)
	$(LINK)

$(filter $(BUILD)/test/core/%,$(UNITS)): %: %.o $(CORE)
	$(LINK) -lcmocka

$(BUILD)/test/core/read_gridded: %: %.o $(CORE)
	$(LINK)

$(filter-out $(BUILD)/test/core/%,$(UNITS)): %: %.o $(SOLVERS) $(CORE)
	$(LINK) -lcmocka

$(BUILD)/test/core/fuzz_case: $(HEAT)
$(filter-out $(BUILD)/test/core/%,$(FUZZERS)): $(SOLVERS)
$(FUZZERS): %: %.o $(CORE)
	$(LINK) -fsanitize=fuzzer

# The plain programs that the benchmarks compare with, built with the same flags.
$(PLAIN): %: %.o
	$(LINK)

$(BUILD)/%.o: %.c $(BUILD)/flags | $(BUILD)/check-libraries
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) $(DEFINES) -MMD -MP -c -o $@ $<

$(BUILD)/%.single.o: %.c $(BUILD)/flags | $(BUILD)/check-libraries
	@mkdir -p $(@D)
	@echo "  CC $< (single)"
	@$(COMPILE) -DNACRE_SINGLE -MMD -MP -c -o $@ $<

# A stamp file changes only when its text does, so new flags or a new commit rebuild what they must.
stamp = mkdir -p $(@D) && echo '$1' | cmp -s - $@ || echo '$1' > $@
# A tarball has no repository, and names its commit in a file.
COMMIT = $(shell cat .commit 2>/dev/null || git describe --always --dirty 2>/dev/null || echo unknown)

$(BUILD)/flags: FORCE
	@pkg-config --print-errors --exists $(PACKAGES) || \
	  { echo 'Libraries are missing: run `make setup`, or see doc/building.md.'; exit 1; }
	@$(call stamp,$(COMPILE))

$(BUILD)/libraries: $(BUILD)/flags FORCE
	@$(call stamp,$(LDFLAGS) $(LIBS) $(LDLIBS))

$(BUILD)/commit: FORCE
	@$(call stamp,$(VERSION) $(COMMIT))

$(BUILD)/src/core/base/version.o: $(BUILD)/commit
$(BUILD)/src/core/base/version.o: DEFINES = -DNACRE_VERSION='"$(VERSION)"' -DNACRE_COMMIT='"$(COMMIT)"'

MODELS = -DNACRE_MODELS='$(patsubst src/models/%,MODEL(%),$(sort $(wildcard src/models/*)))'
$(BUILD)/src/cli/models.o: src/models
$(BUILD)/src/cli/models.o: DEFINES = $(MODELS)

-include $(wildcard $(foreach depth,* */* */*/*,$(BUILD)/src/$(depth)/*.d $(BUILD)/test/$(depth)/*.d))

# Open MPI refuses root, and more ranks than cores, unless told otherwise.
RUN     = OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OPENBLAS_NUM_THREADS=1 \
          OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
          MPIEXEC='$(MPIEXEC)' PYTHON='$(PYTHON)' NACRE='$(abspath $(BUILD))/nacre'
CORES   = $(shell getconf _NPROCESSORS_ONLN)
REMAKE  = $(MAKE) --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j$(CORES))

SETUP   = CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' HDF5='$(HDF5)' NETCDF='$(NETCDF)' BLAS='$(BLAS)' MPIEXEC='$(MPIEXEC)' \
          PYTHON='$(PYTHON)' OWN_LIBRARIES='$(CONDA_PETSC)$(PETSC_DIR)' scripts/setup

setup:
	@$(SETUP) build

demo:
	@$(SETUP) build plot
	@$(REMAKE) all
	@$(RUN) scripts/demo input/shell/demo.yaml demo

unit: $(UNITS)
	$(RUN) $(PYTHON) -m pytest test/test_units.py

test:
	@$(SETUP) build test
	@$(REMAKE) all $(BUILD)/nacre-heat $(BUILD)/test/core/read_gridded $(UNITS)
	$(RUN) $(PYTHON) -m pytest -m 'not verify' -n auto --maxprocesses 4 $(PYTEST_ARGS)

# The folder where verify and bench note what they have finished. A change to the program, its cases
# or its scripts empties it. A new commit alone does not.
$(BUILD)/resume/since: $(filter-out %/version.o,$(PROGRAM)) $(HEAT) $(BUILD)/libraries \
                       $(wildcard input/*/*.yaml jobscripts/* postprocess/*/*.py postprocess/*/*/*.py postprocess/*/*/*/*.py)
	@rm -rf $(@D) && mkdir -p $(@D) && touch $@

verify:
	@$(SETUP) build test verify
	@$(REMAKE) all $(BUILD)/nacre-heat $(BUILD)/test/statistics/test_coverage $(BUILD)/resume/since
	$(RUN) PYTHONPATH=test:$$PYTHONPATH $(PYTHON) -m pytest -m verify -p resume --resume $(BUILD)/resume $(PYTEST_ARGS)

bench: all $(PLAIN) $(BUILD)/resume/since
	@$(BUILD)/nacre --version
	$(RUN) $(PYTHON) test/bench/run.py $(BENCH_ARGS)

SANITIZERS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# Open MPI's plug-ins leak, and are unloaded before they can be named. `make fuzz` looks for leaks.
sanitize: export ASAN_OPTIONS = detect_leaks=0
sanitize:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZERS)' test \
	  PYTEST_ARGS='$(or $(PYTEST_ARGS),test/test_units.py test/cli/test_input.py)'

FUZZ_SECONDS ?= 60
fuzz:
	@$(SETUP) build fuzz
	@OMPI_CC=clang MPICH_CC=clang $(REMAKE) BUILD=$(BUILD)/fuzz \
	  CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' fuzzers

# Each starts from the cases and tables of the tests and the manual.
fuzzers: $(FUZZERS)
	@set -e; for fuzzer in $(abspath $^); do mkdir -p $$fuzzer.corpus; (cd $(BUILD) && \
	  $$fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=5 $$fuzzer.corpus \
	    $(abspath test/heat/cases test/inputs/seeds input/darcy)); done

C_FILES     = $(shell find include src test scripts doc -name '*.[ch]')
SHELL_FILES = .ci/run $(filter-out %.c,$(wildcard scripts/* jobscripts/*.sh test/*/*.sh))

format:
	@clang-format -i $(C_FILES)

lint:
	@$(SETUP) build test lint
	@clang-format --dry-run --Werror $(C_FILES)
	shellcheck $(SHELL_FILES)
	$(PYTHON) -m flake8 test postprocess postprocess/nacre-plot postprocess/nacre-import
	$(PYTHON) -m mypy postprocess/nacre_plot postprocess/nacre_import
	@$(REMAKE) tidy

# How far the analyzer follows each function's paths. Its own 225000 takes five times as long.
ANALYZER_NODES ?= 25000
tidy: $(addprefix tidy/,$(filter %.c,$(C_FILES)))
tidy/%: FORCE
	@echo "  TIDY $*"
	@clang-tidy --quiet $* -- $(LANGUAGE) $(WARNINGS) -march=$(ARCH) -DNACRE_VERSION='""' -DNACRE_COMMIT='""' \
	  -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES) \
	  $(MODELS) $(patsubst -I%,-isystem %,$(shell $(CC) --showme:compile))

SHARED  = README.md CHANGELOG.md CITATION.cff LICENSE doc input jobscripts postprocess
PACK    = tar --exclude=__pycache__ --exclude=.mypy_cache --owner=0 --group=0 --mode=go=rX
# The shell leaves the ~ in PREFIX=~/nacre alone, unless it is bash.
TARGET  = $(DESTDIR)$(patsubst ~%,$(HOME)%,$(PREFIX))

install: all
	install -D $(BUILD)/nacre '$(TARGET)/bin/nacre'
	install -D -m 644 $(BUILD)/libnacre.a '$(TARGET)/lib/libnacre.a'
	install -D -m 644 $(BUILD)/nacre.pc '$(TARGET)/lib/pkgconfig/nacre.pc'
	install -d '$(TARGET)/share/nacre'
	rm -rf '$(TARGET)/share/nacre/postprocess' '$(TARGET)/include/nacre'
	$(PACK) --exclude=complex.h --exclude=lapack.h -c include/nacre | tar -x -C '$(TARGET)'
	$(PACK) -c $(SHARED) | tar -x -C '$(TARGET)/share/nacre'
	ln -sf ../share/nacre/postprocess/nacre-plot '$(TARGET)/bin/nacre-plot'
	ln -sf ../share/nacre/postprocess/nacre-import '$(TARGET)/bin/nacre-import'

dist:
	@mkdir -p $(BUILD)/dist && echo $(COMMIT) > $(BUILD)/dist/.commit
	$(PACK) -czf $(RELEASE).tar.gz --transform 's,^,$(RELEASE)/,S' $(SHARED) Makefile include src test \
	  scripts environment.yml pyproject.toml .ci .clang-format .clang-tidy .flake8 .gitignore \
	  -C $(BUILD)/dist .commit

clean:
	rm -rf $(BUILD)
