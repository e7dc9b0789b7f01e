passes_LTLIBRARIES += passes/regalloc.la
passes_regalloc_la_SOURCES = \
	passes/regalloc/coalesce.c \
	passes/regalloc/contents.c \
	passes/regalloc/plan.h \
	passes/regalloc/regalloc.c \
	passes/regalloc/timeline.c \
	passes/regalloc/timeline.h
passes_regalloc_la_LDFLAGS = $(PASS_LDFLAGS)
passes_regalloc_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/ease-copies.la
passes_ease_copies_la_SOURCES = passes/regalloc/ease-copies.c
passes_ease_copies_la_LDFLAGS = $(PASS_LDFLAGS)
passes_ease_copies_la_LIBADD = $(PASS_LIBS)

# These cover the spill and lower slots too.
check_PROGRAMS += test/unit/registers/registers
TESTS += test/unit/registers/registers
test_unit_registers_registers_SOURCES = \
	test/unit/registers/copies.c \
	test/unit/registers/liveness.c \
	test/unit/registers/machine.c \
	test/unit/registers/machine.h \
	test/unit/registers/pressure.c
test_unit_registers_registers_LDADD = libwavesmith-sim.la $(UNIT_LIBS)
