passes_LTLIBRARIES += passes/read-spirv.la
passes_read_spirv_la_SOURCES = \
	passes/read/access.c \
	passes/read/arithmetic.c \
	passes/read/atomics.c \
	passes/read/bindings.c \
	passes/read/builtins.c \
	passes/read/composites.c \
	passes/read/constants.c \
	passes/read/conversions.c \
	passes/read/decorations.c \
	passes/read/first_trip.c \
	passes/read/flow.c \
	passes/read/flow.h \
	passes/read/fragment.c \
	passes/read/glsl.c \
	passes/read/images.c \
	passes/read/inputs.c \
	passes/read/integers.c \
	passes/read/linear.c \
	passes/read/locals.c \
	passes/read/memory.h \
	passes/read/module.h \
	passes/read/order.c \
	passes/read/outputs.c \
	passes/read/places.c \
	passes/read/places.h \
	passes/read/pointers.c \
	passes/read/preamble.c \
	passes/read/primitives.c \
	passes/read/read.c \
	passes/read/reader.h \
	passes/read/subgroups.c \
	passes/read/survey.c \
	passes/read/transcendental.c \
	passes/read/types.c \
	passes/read/values.c \
	passes/read/variables.c
nodist_passes_read_spirv_la_SOURCES = passes/read/names.c
passes_read_spirv_la_LDFLAGS = $(PASS_LDFLAGS)
passes_read_spirv_la_LIBADD = $(PASS_LIBS) $(GLIB_LIBS) -lm

# Messages name things as the installed SPIR-V headers do.
passes/read/names.c: $(srcdir)/passes/read/names.awk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && echo '#include <spirv/unified1/spirv.h>' | \
		$(CC) $(CPPFLAGS) -E - | $(AWK) -f $(srcdir)/passes/read/names.awk > $@.new && mv $@.new $@

EXTRA_DIST += passes/read/names.awk
CLEANFILES += passes/read/names.c

check_PROGRAMS += test/tools/mutate-spirv test/unit/shaders
test_tools_mutate_spirv_SOURCES = test/tools/mutate-spirv.c test/fuzz/spirv_mutation.c
test_tools_mutate_spirv_LDADD = libwavesmith.la $(GLIB_LIBS)

TESTS += test/unit/shaders
test_unit_shaders_SOURCES = \
	test/unit/shader/bounds.h \
	test/unit/shader/fixture.c test/unit/shader/fixture.h \
	test/unit/shader/conversions.c \
	test/unit/shader/float_controls.c \
	test/unit/shader/integers.c \
	test/unit/shader/memory.c \
	test/unit/shader/precision.c \
	test/unit/shader/subgroups.c
test_unit_shaders_LDADD = libwavesmith-sim.la $(UNIT_LIBS)

TESTS += test/read/reading.test test/read/refusals.test
EXTRA_DIST += test/read
