# Each connection is named after the agent that acquires it. SERVER is a socket of the test's.
connections:
  DatabaseAgent: sqlite:surface.db
  FileStorageAgent: dir:.
  HttpAgent: http://${SERVER}
  MailAgent: smtp://${SERVER}
