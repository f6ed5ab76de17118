connections:
  shop: sqlite:shop.db
  books: sqlite:books.db
