passes_LTLIBRARIES += passes/spill.la
passes_spill_la_SOURCES = \
	passes/spill/rename.c \
	passes/spill/residents.c \
	passes/spill/slots.c \
	passes/spill/spill.c \
	passes/spill/spiller.h \
	passes/spill/transfers.c \
	passes/spill/uses.c
passes_spill_la_LDFLAGS = $(PASS_LDFLAGS)
passes_spill_la_LIBADD = $(PASS_LIBS)
