connections:
  bank: "${BANK_URL}"
routes: # so that `loc-host serve` can stand in for the bank
  - { method: GET, path: "/rates/{currency}", processes: [bank], encapsulation: false }
