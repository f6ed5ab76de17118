connections:
  crm: sqlite:crm.db
