hwinclude_HEADERS += \
	hw/include/wavesmith/hw/fields.def \
	hw/include/wavesmith/hw/isa.h \
	hw/include/wavesmith/hw/listing.h \
	hw/include/wavesmith/hw/opcodes.def \
	hw/include/wavesmith/hw/plain.h

libwavesmith_la_SOURCES += \
	hw/isa/decode.c \
	hw/isa/encode.c \
	hw/isa/encode_memory.c \
	hw/isa/encode_plain.c \
	hw/isa/encode_vector.c \
	hw/isa/encoder.h \
	hw/isa/forms.c \
	hw/isa/forms.h \
	hw/isa/infos.c \
	hw/isa/layouts.c \
	hw/isa/layouts.h \
	hw/isa/listing.c \
	hw/isa/operands.c \
	hw/isa/operands.h \
	hw/isa/print.c \
	hw/isa/print_memory.c \
	hw/isa/print_vector.c \
	hw/isa/printer.h \
	hw/isa/spellings.def \
	hw/isa/tables.c \
	hw/isa/tables.h \
	hw/isa/waits.c

isa_test_support = \
	test/unit/isa/llvm.c \
	test/unit/isa/llvm.h \
	test/unit/isa/samples.c \
	test/unit/isa/samples.h

check_PROGRAMS += test/unit/isa/isa
TESTS += test/unit/isa/isa
test_unit_isa_isa_SOURCES = $(isa_test_support) \
	test/unit/isa/assembler.c \
	test/unit/isa/choices.c \
	test/unit/isa/listing.c \
	test/unit/isa/plain.c
test_unit_isa_isa_LDADD = libwavesmith.la $(CRITERION_LIBS) $(GLIB_LIBS) $(LIBELF_LIBS)
