-- SQLite's own check of pages, indexes, types and CHECK constraints.
SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check <> 'ok' LIMIT 20
