-- On the whole name.
t.name GLOB {glob}
