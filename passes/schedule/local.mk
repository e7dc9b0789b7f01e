passes_LTLIBRARIES += passes/schedule.la
passes_schedule_la_SOURCES = \
	passes/schedule/loads.c passes/schedule/loads.h \
	passes/schedule/schedule.c \
	passes/schedule/stalls.c passes/schedule/stalls.h
passes_schedule_la_LDFLAGS = $(PASS_LDFLAGS)
passes_schedule_la_LIBADD = $(PASS_LIBS)
