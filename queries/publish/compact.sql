-- Writes a compacted copy to the given path.
VACUUM INTO CAST(?1 AS TEXT)
