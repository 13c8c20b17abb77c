-- A flag that is set, or a count above zero.
t.{column} > 0
