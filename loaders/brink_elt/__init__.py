"""PAR Brink GetOrders files to typed, tested staging tables. Programs use `brink_elt.api`."""
