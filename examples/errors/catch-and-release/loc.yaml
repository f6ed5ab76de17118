connections:
  rates: "sqlite::memory:" # it is empty, so the query fails
