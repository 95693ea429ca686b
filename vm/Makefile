# Builds pbvm with only a compiler and GNU make: `make -C vm` gives vm/build/pbvm.
# Every setting below can be given on the command line. docs/vm-building.md describes them.

OUT = build
CFLAGS ?= -O2 -g

# clang 19 has preserve_none, and gives the fastest interpreter.
ifeq ($(origin CC),default)
CC := $(if $(shell command -v clang-19),clang-19,cc)
endif

# Left empty, a setting has its default from settings.h.
DISPATCH =
COPY =
TAG_BITS =
LOOP_TAG =

# $(call choice,SETTING,MACRO,word for 0,word for 1)
choice = $(if $($1),-D$2=$(if $(filter $3,$($1)),0,$(if $(filter $4,$($1)),1,\
	$(error $1 is $3 or $4, not $($1)))))

# Without musttail, handlers end in jumps only when the compiler optimizes sibling calls and adds
# nothing after them.
optimizes := $(filter -O2 -O3 -Os,$(lastword $(filter -O%,$(CC) $(CFLAGS))))
prevents_jumps := $(filter --coverage -pg -fprofile-% -finstrument-% -fstack-protector-all \
	-fno-optimize-sibling-calls,$(CC) $(CFLAGS))$(findstring thread,$(filter -fsanitize=%,$(CC) $(CFLAGS)))
ifeq ($(DISPATCH),)
override DISPATCH := $(if $(optimizes),$(if $(prevents_jumps),,tail))
endif

SETTINGS = $(call choice,DISPATCH,PBVM_TAIL_CALLS,trampoline,tail) \
	$(call choice,COPY,PBVM_COPY_WHOLE,fields,whole) \
	$(call choice,LOOP_TAG,PBVM_LOOP_STORES_TAG,keep,store) \
	$(if $(TAG_BITS),-DPBVM_TAG_BITS=$(TAG_BITS))

# A vectorizer would merge the two halves of a value's copy into one wide load. Contracting
# a * b + c would change results.
VM_CFLAGS = -std=gnu11 -D_GNU_SOURCE -I.. -Wall -Wextra $(SETTINGS) \
	-fno-tree-vectorize -fno-tree-slp-vectorize -fno-math-errno -ffp-contract=off
COMPILE = $(strip $(CC) $(CPPFLAGS) $(VM_CFLAGS) $(CFLAGS))

SOURCES = $(sort $(wildcard exec/*.c opt/*.c bytecode/*.c front/*.c lib/*.c runtime/*.c)) main.c
OBJECTS = $(SOURCES:%.c=$(OUT)/%.o)

$(OUT)/pbvm: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS) -lm

$(OUT)/%.o: %.c $(OUT)/flags
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# Changes only when the flags do, and then everything is rebuilt.
$(OUT)/flags: FORCE
	@mkdir -p $(@D)
	@echo '$(subst ','\'',$(COMPILE))' > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

clean:
	rm -f $(OUT)/pbvm $(OUT)/flags $(OBJECTS) $(OBJECTS:.o=.d)

.PHONY: clean FORCE
-include $(OBJECTS:.o=.d)
