connections:
  drop: "dir:." # or s3://… or sftp://…, with the same logic
