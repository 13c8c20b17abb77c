-- Reads our own pages where they lie. A mapped page would be checked again at every use.
PRAGMA mmap_size = 268435456;
PRAGMA cell_size_check = OFF;
