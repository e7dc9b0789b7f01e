passes_LTLIBRARIES += passes/isel.la
passes_isel_la_SOURCES = \
	passes/isel/access.h \
	passes/isel/boolean.c \
	passes/isel/device.c \
	passes/isel/emit.c \
	passes/isel/float.c \
	passes/isel/integer.c \
	passes/isel/interpolate.c \
	passes/isel/intrinsics.c \
	passes/isel/isel.c \
	passes/isel/isel.h \
	passes/isel/lanes.c \
	passes/isel/memory.c \
	passes/isel/operands.c \
	passes/isel/phis.c \
	passes/isel/pieces.c \
	passes/isel/reduce.c \
	passes/isel/shared.c \
	passes/isel/start.c
passes_isel_la_LDFLAGS = $(PASS_LDFLAGS)
passes_isel_la_LIBADD = $(PASS_LIBS)
