passes_LTLIBRARIES += passes/legalize.la
passes_legalize_la_SOURCES = passes/legalize/accesses.c \
	passes/legalize/conversions.c passes/legalize/division.c \
	passes/legalize/floats.c passes/legalize/integers.c \
	passes/legalize/legalize.c passes/legalize/legalize.h
passes_legalize_la_LDFLAGS = $(PASS_LDFLAGS)
passes_legalize_la_LIBADD = $(PASS_LIBS) -lm

passes_LTLIBRARIES += passes/retry-loops.la
passes_retry_loops_la_SOURCES = passes/legalize/retry_loops.c
passes_retry_loops_la_LDFLAGS = $(PASS_LDFLAGS)
passes_retry_loops_la_LIBADD = $(PASS_LIBS)
