export interface Order {
  id: string;
  customer: { name: string; email: string };
  lines: { item: string; cents: number }[];
}

export interface Invoice {
  path: string;
  text: string;
}
