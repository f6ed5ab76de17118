connections:
  shop: sqlite:shop.db
  bank: http://localhost:8080/partners/bank # this server: the process "partner" stands in for both
  carrier: http://localhost:8080/partners/carrier
  post: smtp://localhost:1025 # where mailpit listens, if you start it
variables:
  WEBHOOK_SECRET: only-for-this-example # in earnest, write "${WEBHOOK_SECRET}"
routes:
  - { method: POST, path: /orders, processes: [order], mode: async, acceptAfter: 1-verify, encapsulation: false }
  - { method: POST, path: "/partners/{partner}/{action}", processes: [partner], encapsulation: false }
