barrier_sources = passes/waitcnt/barriers.c passes/waitcnt/barriers.h
wait_sources = $(barrier_sources) \
	passes/waitcnt/events.c \
	passes/waitcnt/events.h \
	passes/waitcnt/scoreboard.c \
	passes/waitcnt/scoreboard.h \
	passes/waitcnt/waits.c \
	passes/waitcnt/waits.h

passes_LTLIBRARIES += passes/waitcnt-always.la
passes_waitcnt_always_la_SOURCES = passes/waitcnt/always.c $(barrier_sources)
passes_waitcnt_always_la_LDFLAGS = $(PASS_LDFLAGS)
passes_waitcnt_always_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/waitcnt-gfx6.la
passes_waitcnt_gfx6_la_SOURCES = passes/waitcnt/gfx6.c $(wait_sources)
passes_waitcnt_gfx6_la_LDFLAGS = $(PASS_LDFLAGS)
passes_waitcnt_gfx6_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/waitcnt-gfx7.la
passes_waitcnt_gfx7_la_SOURCES = passes/waitcnt/gfx7.c $(wait_sources)
passes_waitcnt_gfx7_la_LDFLAGS = $(PASS_LDFLAGS)
passes_waitcnt_gfx7_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/waitcnt-gfx8.la
passes_waitcnt_gfx8_la_SOURCES = passes/waitcnt/gfx8.c $(wait_sources)
passes_waitcnt_gfx8_la_LDFLAGS = $(PASS_LDFLAGS)
passes_waitcnt_gfx8_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/waitcnt-gfx9.la
passes_waitcnt_gfx9_la_SOURCES = passes/waitcnt/gfx9.c $(wait_sources)
passes_waitcnt_gfx9_la_LDFLAGS = $(PASS_LDFLAGS)
passes_waitcnt_gfx9_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/waitcnt-gfx10.la
passes_waitcnt_gfx10_la_SOURCES = passes/waitcnt/gfx10.c $(wait_sources)
passes_waitcnt_gfx10_la_LDFLAGS = $(PASS_LDFLAGS)
passes_waitcnt_gfx10_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/waitcnt-gfx11.la
passes_waitcnt_gfx11_la_SOURCES = passes/waitcnt/gfx11.c $(wait_sources)
passes_waitcnt_gfx11_la_LDFLAGS = $(PASS_LDFLAGS)
passes_waitcnt_gfx11_la_LIBADD = $(PASS_LIBS)

passes_LTLIBRARIES += passes/waitcnt-gfx12.la
passes_waitcnt_gfx12_la_SOURCES = passes/waitcnt/gfx12.c $(wait_sources)
passes_waitcnt_gfx12_la_LDFLAGS = $(PASS_LDFLAGS)
passes_waitcnt_gfx12_la_LIBADD = $(PASS_LIBS)
