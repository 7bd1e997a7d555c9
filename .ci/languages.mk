# C++, Fortran and the shims.

LANGUAGE_COMMANDS := $(BUILD)/bin/t3ecxx $(BUILD)/bin/t3efort

all: $(LANGUAGE_COMMANDS)

$(BUILD)/bin/t3ecxx $(BUILD)/bin/t3efort: $(BUILD)/bin/t3ecc
	cp -f $< $@
