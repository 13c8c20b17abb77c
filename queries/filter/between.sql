-- An unknown value passes no range.
t.{column} BETWEEN {min} AND {max}
