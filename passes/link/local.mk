passes_LTLIBRARIES += passes/link-varyings.la
passes_link_varyings_la_SOURCES = passes/link/link_varyings.c passes/link/vertices.c passes/link/vertices.h
passes_link_varyings_la_LDFLAGS = $(PASS_LDFLAGS)
passes_link_varyings_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/link-stages.la
passes_link_stages_la_SOURCES = passes/link/link_stages.c
passes_link_stages_la_LDFLAGS = $(PASS_LDFLAGS)
passes_link_stages_la_LIBADD = $(PASS_LIBS)

TESTS += test/cli/stages.test
EXTRA_DIST += test/cli/stages.test
