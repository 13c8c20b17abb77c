-- A chip may be known although its count is not.
t.accelerator IS NOT NULL OR t.accelerators > 0
