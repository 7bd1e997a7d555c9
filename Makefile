# make            builds build/bin/t3e and the compilers beside it, and installs nothing
# make run        builds, plays a tour, and stays at the console
# make test       builds and runs the tests; ONLY=WORD picks the test files whose names hold WORD
# make test-slow  runs the long tests, and those that need a browser or Slurm
# make docs       rewrites docs/commands.md and the output of the manual's examples
# make bench      measures speed beside the peers; see tests/bench/run
# make fuzz       fuzzes each parser for SECONDS_EACH
# Those six first install what is missing, with apt. See .ci/install.mk for install, uninstall, dist and deb.

VERSION := 1.0.0
BUILD := build
CFLAGS ?= -O2 -g
MAKEFLAGS += --no-builtin-rules --no-print-directory

PACKAGES := libuv glib-2.0 jansson zlib libdw
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null))
LIBRARIES := $(shell pkg-config --libs $(PACKAGES) 2>/dev/null) -lreadline -lcsv -lm -ldl
WARNINGS := -Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wstrict-prototypes
# Fibers switch by longjmp, which _FORTIFY_SOURCE forbids. Results must not depend on fused arithmetic.
SOURCE_FLAGS := -std=gnu11 -I. -D_GNU_SOURCE -U_FORTIFY_SOURCE -DT3E_VERSION='"$(VERSION)"' -ffp-contract=off \
    $(LIBRARY_FLAGS) $(WARNINGS)

sources = $(sort $(shell find $(1) -name '*.[cS]'))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))

EMULATOR := $(filter-out shell/main.c shell/t3ecc/% shell/assembler/% shell/programs/% shell/shims/% kernel/crt/% ipc/fortran/%,\
    $(call sources,pe torus ipc kernel shell))
COMPILER := $(call sources,shell/t3ecc) shell/paths.c
HEADERS := $(shell find ipc kernel -type f -path '*/include/*')
PROGRAMS := $(patsubst shell/%.c,$(BUILD)/lib/t3e/%,$(call sources,shell/programs))
DATA := $(patsubst kernel/%,$(BUILD)/share/t3e/%,$(wildcard kernel/machines/*)) \
    $(patsubst shell/%,$(BUILD)/share/t3e/%,$(wildcard shell/workloads/*))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*$(ONLY)*.c))
TOOLCHAIN := $(BUILD)/bin/t3ecc $(BUILD)/lib/t3e/crt.o $(BUILD)/lib/t3e/libt3e.so $(BUILD)/include/t3e/.copied \
    $(BUILD)/lib/t3e/counting/as

.PHONY: all run test test-slow docs bench fuzz unit-tests source-flags clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/bin/t3e $(TOOLCHAIN) $(PROGRAMS) $(DATA)

run:
	@.ci/packages build
	@$(MAKE) -s -j$$(nproc) all
	@$(BUILD)/bin/t3e --echo --interactive -f docs/examples/tour.t3e

test:
	@.ci/packages build test
	@$(MAKE) -s -j$$(nproc) all unit-tests
	@tests/run $(BUILD) $(ONLY)

test-slow:
	@.ci/packages build test slow
	@$(MAKE) -s -j$$(nproc) all unit-tests
	@T3E_SLOW=1 tests/run $(BUILD) $(ONLY)

docs:
	@.ci/packages build test
	@$(MAKE) -s -j$$(nproc) all
	$(BUILD)/bin/t3e --json help | jq -rf docs/commands.jq >docs/commands.md
	@T3E_SLOW=1 T3E_REWRITE=1 tests/run $(BUILD) $(ONLY).md

bench:
	@.ci/packages build bench
	@$(MAKE) -s -j$$(nproc) all
	@tests/bench/run $(BUILD) $(ONLY)

SECONDS_EACH ?= 600
fuzz:
	@.ci/packages build fuzz
	@$(MAKE) -s -j$$(nproc) all
	@$(MAKE) -s -j$$(nproc) $(BUILD)/fuzz/tests/fuzz BUILD=$(BUILD)/fuzz CC=clang \
	    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	@tests/fuzz/run $(BUILD) $(SECONDS_EACH) $(ONLY)

unit-tests: $(UNIT_TESTS) $(BUILD)/tests/storm

source-flags:
	@echo $(SOURCE_FLAGS)

clean:
	rm -rf $(BUILD)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.o: %.S
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) -g -c $< -o $@

$(BUILD)/obj/shell/report/page.o: $(wildcard shell/report/page/*)

# Every object is linked, since nothing but a table refers to most of them.
$(BUILD)/bin/t3e: $(call objects,shell/main.c $(EMULATOR))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -rdynamic $^ $(LIBRARIES) -o $@

$(BUILD)/tests/unit/%: $(call objects,tests/unit/%.c $(EMULATOR))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -lcmocka -lutil -o $@

$(BUILD)/tests/storm: $(call objects,$(call sources,tests/storm) $(EMULATOR))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -rdynamic $^ $(LIBRARIES) -o $@

$(BUILD)/tests/fuzz: $(call objects,$(wildcard tests/fuzz/*.c) $(EMULATOR) \
    $(filter-out %/main.c,$(call sources,shell/assembler)))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

$(BUILD)/bin/t3ecc: $(call objects,$(COMPILER))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/lib/t3e/crt.o: kernel/crt/crt.c pe/loader/abi.h
	@mkdir -p $(@D)
	$(CC) -I. $(WARNINGS) -O2 -fPIC -c $< -o $@

# A name for each call that the emulator has, so that a missing one fails at link time.
$(BUILD)/obj/calls.c: $(BUILD)/bin/t3e
	nm -D --defined-only $< | awk '$$2 ~ /[TW]/ && $$3 !~ /^(t3e_libc_|_start|_init|_fini|main$$|__)/ { \
	    print "void " $$3 "(void) {}"; \
	    if ($$3 ~ /^MPI_/) print "void P" $$3 "(void) {}"; \
	    if ($$3 ~ /^shmem_/) print "void p" $$3 "(void) {}" }' > $@.new
	cmp -s $@.new $@ || cp $@.new $@

$(BUILD)/lib/t3e/libt3e.so: kernel/crt/alone.c $(BUILD)/obj/calls.c
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE $(WARNINGS) -fPIC -shared -Wl,-soname,libt3e.so $^ -ldl -o $@

$(BUILD)/include/t3e/.copied: $(HEADERS)
	@mkdir -p $(@D)
	cp -R $(addsuffix /.,$(shell find ipc kernel -type d -name include)) $(@D)
	touch $@

$(BUILD)/lib/t3e/programs/%: shell/programs/%.c $(TOOLCHAIN)
	@mkdir -p $(@D)
	$(BUILD)/bin/t3ecc -O2 -g $(WARNINGS) $< -lm -o $@

$(BUILD)/share/t3e/machines/%: kernel/machines/%
	install -D -m 644 $< $@

$(BUILD)/share/t3e/workloads/%: shell/workloads/%
	install -D -m 644 $< $@

include .ci/languages.mk .ci/install.mk .ci/counting.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
