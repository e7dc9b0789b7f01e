passes_LTLIBRARIES += passes/assign-arguments.la
passes_assign_arguments_la_SOURCES = \
	passes/arguments/arguments.c \
	passes/arguments/arguments.h \
	passes/arguments/compute.c \
	passes/arguments/graphics.c
passes_assign_arguments_la_LDFLAGS = $(PASS_LDFLAGS)
passes_assign_arguments_la_LIBADD = $(PASS_LIBS)
