connections:
  shop: http://localhost:8080 # this server: the process "shop" stands in for the service
  archive: "dir:."
  post: smtp://localhost:1025 # where mailpit listens
routes:
  - { method: POST, path: "/bill/{id}", processes: [bill], encapsulation: false }
  - { method: GET, path: "/orders/{id}", processes: [shop], encapsulation: false }
