passes_LTLIBRARIES += passes/exec-masks.la
passes_exec_masks_la_SOURCES = \
	passes/exec/exec.c \
	passes/exec/exec.h \
	passes/exec/masks.c \
	passes/exec/plan.c \
	passes/exec/scalars.c \
	passes/exec/wave_graph.c
passes_exec_masks_la_LDFLAGS = $(PASS_LDFLAGS)
passes_exec_masks_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/whole-quad.la
passes_whole_quad_la_SOURCES = passes/exec/whole_quad.c
passes_whole_quad_la_LDFLAGS = $(PASS_LDFLAGS)
passes_whole_quad_la_LIBADD = $(PASS_LIBS)
