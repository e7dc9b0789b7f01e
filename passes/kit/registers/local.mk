kitinclude_HEADERS += \
	passes/kit/include/wavesmith/kit/allocation.h \
	passes/kit/include/wavesmith/kit/budget.h \
	passes/kit/include/wavesmith/kit/edges.h \
	passes/kit/include/wavesmith/kit/live_flow.h \
	passes/kit/include/wavesmith/kit/liveness.h \
	passes/kit/include/wavesmith/kit/subregisters.h \
	passes/kit/include/wavesmith/kit/spilling.h

libwavesmith_kit_la_SOURCES += \
	passes/kit/registers/affinities.c \
	passes/kit/registers/allocation.c \
	passes/kit/registers/assign.c \
	passes/kit/registers/assign.h \
	passes/kit/registers/budget.c \
	passes/kit/registers/cap.c \
	passes/kit/registers/constraints.c \
	passes/kit/registers/constraints.h \
	passes/kit/registers/edges.c \
	passes/kit/registers/gauge.c \
	passes/kit/registers/gauge.h \
	passes/kit/registers/intervals.c \
	passes/kit/registers/live_flow.c \
	passes/kit/registers/live_set.c \
	passes/kit/registers/liveness.c \
	passes/kit/registers/names.c \
	passes/kit/registers/names.h \
	passes/kit/registers/subregisters.c \
	passes/kit/registers/pressure.h \
	passes/kit/registers/ranges.c \
	passes/kit/registers/room.c \
	passes/kit/registers/room.h \
	passes/kit/registers/shared_set.c \
	passes/kit/registers/spill_code.c
