passes_LTLIBRARIES += passes/layout.la
passes_layout_la_SOURCES = \
	passes/layout/align.c \
	passes/layout/chain.c \
	passes/layout/layout.c \
	passes/layout/layout.h
passes_layout_la_LDFLAGS = $(PASS_LDFLAGS)
passes_layout_la_LIBADD = $(PASS_LIBS)

TESTS += test/cli/layout.test
EXTRA_DIST += test/cli/layout.test
