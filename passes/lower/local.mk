passes_LTLIBRARIES += passes/lower.la
passes_lower_la_SOURCES = \
	passes/lower/bytes.c \
	passes/lower/constants.c \
	passes/lower/copies.c \
	passes/lower/edges.c \
	passes/lower/lower.c \
	passes/lower/lower.h \
	passes/lower/moves.c \
	passes/lower/moves.h \
	passes/lower/scratch.c
passes_lower_la_LDFLAGS = $(PASS_LDFLAGS)
passes_lower_la_LIBADD = $(PASS_LIBS)
