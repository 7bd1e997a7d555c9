# make install    copies everything under $(DESTDIR)$(PREFIX); t3e finds its files from its own place
# make uninstall  removes those files, and no others
# make dist       writes a source archive into $(BUILD)
# make deb        writes a Debian package into $(BUILD)

PREFIX ?= /usr/local
RELEASE := t3e-$(VERSION)

EXECUTABLES := bin/t3e bin/t3ecc $(LANGUAGE_COMMANDS:$(BUILD)/%=%) lib/t3e/libt3e.so $(PROGRAMS:$(BUILD)/%=%)
MANUAL := $(addprefix share/doc/t3e/,README.md $(shell find docs -type f ! -path 'docs/man/*' ! -name '*.jq'))
PLAIN_FILES := $(filter-out $(EXECUTABLES) %/.copied,$(TOOLCHAIN:$(BUILD)/%=%) $(LANGUAGE_FILES:$(BUILD)/%=%) \
    $(DATA:$(BUILD)/%=%)) $(MANUAL) \
    $(addprefix include/t3e/,$(shell printf '%s\n' $(HEADERS) | sed 's,.*/include/,,')) \
    $(patsubst %,share/man/man1/%.1,t3e t3ecc t3ecxx t3efort) share/bash-completion/completions/t3e

.PHONY: install uninstall dist deb

install: all $(addprefix $(BUILD)/,$(filter share/%,$(PLAIN_FILES)))
	@for file in $(EXECUTABLES); do install -D -m 755 $(BUILD)/$$file "$(DESTDIR)$(PREFIX)/$$file" || exit; done
	@for file in $(PLAIN_FILES); do install -D -m 644 $(BUILD)/$$file "$(DESTDIR)$(PREFIX)/$$file" || exit; done
	@echo "Installed t3e $(VERSION) in $(DESTDIR)$(PREFIX)"

uninstall:
	@for file in $(EXECUTABLES) $(PLAIN_FILES); do rm -f "$(DESTDIR)$(PREFIX)/$$file" || exit; done
	@for folder in lib include share share/doc; do \
	    own="$(DESTDIR)$(PREFIX)/$$folder/t3e"; [ ! -d "$$own" ] || find "$$own" -type d -empty -delete; done

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(RELEASE).tar.gz --sort=name --owner=0 --group=0 --transform 's,^,$(RELEASE)/,' \
	    Makefile README.md .ci .clang-format .clang-tidy .gitignore pe torus ipc kernel shell tests docs

deb:
	@.ci/packages build package
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s -j$$(nproc) install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/t3e
	@.ci/deb $(BUILD)/deb $(VERSION) $(BUILD)

$(BUILD)/share/doc/t3e/%: %
	install -D -m 644 $< $@

$(BUILD)/share/bash-completion/completions/t3e: shell/completion.bash
	install -D -m 644 $< $@

$(patsubst %,$(BUILD)/share/man/man1/%.1,t3ecc t3ecxx t3efort): docs/man/t3ecc.1
	install -D -m 644 $< $@

$(BUILD)/share/man/man1/t3e.1: docs/man/t3e.1 $(BUILD)/bin/t3e
	@mkdir -p $(@D)
	$(BUILD)/bin/t3e help --all | sed -e 's/\\/\\e/g; s/-/\\-/g; s/^/\\\&/' | sed '/^\.nf$$/r /dev/stdin' $< >$@
