# The assembler that adds the counting, and the part of the emulator that counted code calls.

ASSEMBLER := $(BUILD)/lib/t3e/counting/as
EXECUTABLES += $(ASSEMBLER:$(BUILD)/%=%)
PLAIN_FILES := $(filter-out $(EXECUTABLES),$(PLAIN_FILES))

$(ASSEMBLER): $(call objects,$(call sources,shell/assembler))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(shell pkg-config --libs glib-2.0) -o $@

# These run with only the program's general registers saved: see pe/cost/meter.h.
$(BUILD)/obj/pe/cost/hooks/%.o: override CFLAGS += -mgeneral-regs-only -ffreestanding -fno-stack-protector \
    -fno-sanitize=all
