-- A KIP file's own figures for :type.
INSERT OR REPLACE INTO kip_figure VALUES (:type, :memory_gib, :baseline, :generation, :gpu_types)
