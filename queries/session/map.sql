-- Reads the baked-in pages where they lie, with no copy.
PRAGMA mmap_size = 268435456;
