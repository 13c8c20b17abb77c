-- A runaway sort ends in an error, not in the machine's memory.
PRAGMA hard_heap_limit = 1073741824;
