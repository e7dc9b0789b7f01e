passes_LTLIBRARIES += passes/lower-inputs.la
passes_lower_inputs_la_SOURCES = \
	passes/inputs/compute.c \
	passes/inputs/fragment.c \
	passes/inputs/helpers.c \
	passes/inputs/inputs.c \
	passes/inputs/inputs.h \
	passes/inputs/lowering.c \
	passes/inputs/primitives.c \
	passes/inputs/resources.c \
	passes/inputs/variables.c \
	passes/inputs/vertex.c
passes_lower_inputs_la_LDFLAGS = $(PASS_LDFLAGS)
passes_lower_inputs_la_LIBADD = $(PASS_LIBS) $(GLIB_LIBS)
