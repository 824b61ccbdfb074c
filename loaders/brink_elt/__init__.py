"""PAR Brink GetOrders files to typed, tested staging tables. The stages are in `brink_elt.api`."""
