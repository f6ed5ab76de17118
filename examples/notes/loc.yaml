connections:
  notes: sqlite:notes.db
routes:
  - { method: GET, path: /notes, processes: [list], encapsulation: false }
  - { method: POST, path: /notes, processes: [add], encapsulation: false }
  - { method: GET, path: "/notes/{id}", processes: [show], encapsulation: false }
  - { method: POST, path: /imports, processes: [add], mode: async }
schedules:
  - { cron: "30 2 * * *", timezone: Europe/Berlin, processes: [tidy] }
