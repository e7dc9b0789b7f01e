hazard_sources = \
	passes/hazards/hazards.c \
	passes/hazards/hazards.h \
	passes/hazards/traps.c \
	passes/hazards/traps.h
gcn_sources = $(hazard_sources) passes/hazards/gcn.c passes/hazards/gcn.h
rdna_sources = $(hazard_sources) passes/hazards/rdna.c passes/hazards/rdna.h
rdna3_sources = $(hazard_sources) passes/hazards/graphics.c passes/hazards/rdna3.c \
	passes/hazards/rdna3.h

passes_LTLIBRARIES += passes/hazards-gfx6.la
passes_hazards_gfx6_la_SOURCES = passes/hazards/gfx6.c $(gcn_sources)
passes_hazards_gfx6_la_LDFLAGS = $(PASS_LDFLAGS)
passes_hazards_gfx6_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/hazards-gfx7.la
passes_hazards_gfx7_la_SOURCES = passes/hazards/gfx7.c $(gcn_sources)
passes_hazards_gfx7_la_LDFLAGS = $(PASS_LDFLAGS)
passes_hazards_gfx7_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/hazards-gfx8.la
passes_hazards_gfx8_la_SOURCES = passes/hazards/gfx8.c $(gcn_sources)
passes_hazards_gfx8_la_LDFLAGS = $(PASS_LDFLAGS)
passes_hazards_gfx8_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/hazards-gfx9.la
passes_hazards_gfx9_la_SOURCES = passes/hazards/gfx9.c $(gcn_sources)
passes_hazards_gfx9_la_LDFLAGS = $(PASS_LDFLAGS)
passes_hazards_gfx9_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/hazards-gfx10.la
passes_hazards_gfx10_la_SOURCES = passes/hazards/gfx10.c $(rdna_sources)
passes_hazards_gfx10_la_LDFLAGS = $(PASS_LDFLAGS)
passes_hazards_gfx10_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/hazards-gfx103.la
passes_hazards_gfx103_la_SOURCES = passes/hazards/gfx10_3.c $(rdna_sources)
passes_hazards_gfx103_la_LDFLAGS = $(PASS_LDFLAGS)
passes_hazards_gfx103_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/hazards-gfx11.la
passes_hazards_gfx11_la_SOURCES = passes/hazards/gfx11.c $(rdna3_sources)
passes_hazards_gfx11_la_LDFLAGS = $(PASS_LDFLAGS)
passes_hazards_gfx11_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/hazards-gfx115.la
passes_hazards_gfx115_la_SOURCES = passes/hazards/gfx11_5.c $(rdna3_sources)
passes_hazards_gfx115_la_LDFLAGS = $(PASS_LDFLAGS)
passes_hazards_gfx115_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/hazards-gfx12.la
passes_hazards_gfx12_la_SOURCES = passes/hazards/gfx12.c $(rdna3_sources)
passes_hazards_gfx12_la_LDFLAGS = $(PASS_LDFLAGS)
passes_hazards_gfx12_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/clauses.la
passes_clauses_la_SOURCES = passes/hazards/clauses.c
passes_clauses_la_LDFLAGS = $(PASS_LDFLAGS)
passes_clauses_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/delay-alu.la
passes_delay_alu_la_SOURCES = passes/hazards/delay_alu.c
passes_delay_alu_la_LDFLAGS = $(PASS_LDFLAGS)
passes_delay_alu_la_LIBADD = $(PASS_LIBS)

check_PROGRAMS += test/unit/repair/repair
TESTS += test/unit/repair/repair
test_unit_repair_repair_SOURCES = $(isa_test_support) \
	test/unit/repair/cases.c \
	test/unit/repair/random.c \
	test/unit/repair/repair.c \
	test/unit/repair/repair.h
test_unit_repair_repair_LDADD = libwavesmith-rules.la $(UNIT_LIBS) $(LIBELF_LIBS)
