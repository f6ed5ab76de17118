connections:
  # To keep the orders, run with --connect shop=sqlite:shop.db.
  shop: "sqlite::memory:"
variables:
  TAX_RATE: "0.19"
