/* Ends a pass's relocated data with zeros that are not in its file. To clear them, the loader
 * writes to that page before it reads from it, which takes one page fault in place of two. */
SECTIONS
{
    .bss.rel.ro (NOLOAD) : { . += 8; }
}
INSERT AFTER .got;
