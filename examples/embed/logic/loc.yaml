connections:
  app: sqlite:members.db

routes:
  - { method: POST, path: /members, processes: [sign-up], encapsulation: false }
