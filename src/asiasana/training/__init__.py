"""Making models. Opening and using one needs nothing from here."""
