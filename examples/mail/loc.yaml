connections:
  post: smtp://localhost:1025 # where mailpit listens
