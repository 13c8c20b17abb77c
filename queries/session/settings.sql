-- Sorting never spills into another file, and a damaged page is noticed when it is read.
PRAGMA temp_store = MEMORY;
PRAGMA cell_size_check = ON;
PRAGMA cache_size = -16384;
