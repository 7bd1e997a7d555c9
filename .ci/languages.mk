# C++, Fortran and the shims. Without gfortran, its modules and the Fortran program are left out.

HAS_FORTRAN := $(shell command -v gfortran)
FORTRAN := $(BUILD)/obj/ipc/fortran
SHIMS := $(BUILD)/lib/t3e/shims
COMPILER_SHIMS := $(addprefix $(SHIMS)/,mpicc mpicxx mpic++ mpif77 mpif90 mpifort oshcc oshcxx oshc++ oshfort)
LAUNCHER_SHIMS := $(addprefix $(SHIMS)/,mpiexec mpirun oshrun)
SHMEM_INCLUDES := $(addprefix $(BUILD)/include/t3e/,shmem.fh mpp/shmem.fh)
FORTRAN_MODULES := $(if $(HAS_FORTRAN),$(addprefix $(BUILD)/include/t3e/,mpi.mod mpi_f08.mod t3e_mpi_shared.mod))
FORTRAN_PROGRAMS := $(if $(HAS_FORTRAN),$(patsubst shell/%.f90,$(BUILD)/lib/t3e/%,$(wildcard shell/programs/*.f90)))
LANGUAGE_COMMANDS := $(BUILD)/bin/t3ecxx $(BUILD)/bin/t3efort $(COMPILER_SHIMS) $(LAUNCHER_SHIMS) $(SHIMS)/as \
    $(FORTRAN_PROGRAMS)
LANGUAGE_FILES := $(BUILD)/lib/t3e/libt3efort.a $(BUILD)/include/t3e/mpif.h $(SHMEM_INCLUDES) $(FORTRAN_MODULES)

# The bindings are a program's code, so CFLAGS, which may name a sanitizer, is not for them.
BINDING_FLAGS := -std=gnu11 -I. -D_GNU_SOURCE $(WARNINGS) -O1 -fPIC -fno-plt -fno-omit-frame-pointer \
    -fno-semantic-interposition
MPI_HEADERS := $(wildcard ipc/mpi/include/mpi.h ipc/mpi/include/mpi-ext.h)

.PHONY: missing-compilers
all: $(LANGUAGE_COMMANDS) $(LANGUAGE_FILES) missing-compilers

missing-compilers:
	@command -v g++ >/dev/null || echo "There is no g++, so t3ecxx will not work until it is installed."
	@command -v gfortran >/dev/null || \
	    echo "There is no gfortran, so Fortran's modules and programs were left out. Install it, and make again."

$(BUILD)/bin/t3ecxx $(BUILD)/bin/t3efort: $(BUILD)/bin/t3ecc
	cp -f $< $@

$(COMPILER_SHIMS): shell/shims/compiler
	install -D -m 755 $< $@

$(LAUNCHER_SHIMS): shell/shims/launcher
	install -D -m 755 $< $@

$(SHIMS)/as: shell/shims/assembler
	install -D -m 755 $< $@

$(SHMEM_INCLUDES): ipc/fortran/shmem.fh
	install -D -m 644 $< $@

$(FORTRAN)/mpi.i: $(MPI_HEADERS)
	@mkdir -p $(@D)
	$(CC) -E -P -dD -Iipc/mpi/include $(addprefix -include ,$^) -xc /dev/null -o $@

$(FORTRAN)/%.part: $(FORTRAN)/mpi.i ipc/fortran/bindings.awk
	awk -v part=$* -f ipc/fortran/bindings.awk $< >$@

$(BUILD)/include/t3e/mpif.h: ipc/fortran/shared.inc ipc/fortran/statuses.inc $(FORTRAN)/constants.part
	@mkdir -p $(@D)
	cat $^ >$@

$(FORTRAN)/calls.o: $(FORTRAN)/calls.part ipc/fortran/mpi.h ipc/fortran/binding.h
	$(CC) $(BINDING_FLAGS) -Iipc/mpi/include $(addprefix -include ,ipc/fortran/mpi.h $(MPI_HEADERS)) -xc -c $< -o $@

$(FORTRAN)/%.o: ipc/fortran/%.c
	@mkdir -p $(@D)
	$(CC) $(BINDING_FLAGS) -MMD -MP -c $< -o $@

$(FORTRAN)/modules.o: ipc/fortran/modules.f90 $(BUILD)/include/t3e/mpif.h \
    $(patsubst %,$(FORTRAN)/%.part,interfaces f08_types f08_constants f08_interfaces f08_operators)
	gfortran -O1 -fPIC -ffree-line-length-none -I$(FORTRAN) -J$(BUILD)/include/t3e -c $< -o $@

$(FORTRAN_MODULES): $(FORTRAN)/modules.o ;

# The bindings' helpers leave .text, where they would be named as code that takes no time.
$(BUILD)/lib/t3e/libt3efort.a: $(call objects,$(wildcard ipc/fortran/*.c)) $(FORTRAN)/calls.o \
    $(if $(HAS_FORTRAN),$(FORTRAN)/modules.o)
	@mkdir -p $(@D)
	rm -f $@.new && ar rcs $@.new $^ && objcopy --rename-section .text=t3e_helpers $@.new && mv $@.new $@

$(BUILD)/lib/t3e/programs/%: shell/programs/%.f90 $(TOOLCHAIN) $(BUILD)/bin/t3efort $(LANGUAGE_FILES)
	@mkdir -p $(@D)
	$(BUILD)/bin/t3efort -O2 -g -Wall $< -o $@
