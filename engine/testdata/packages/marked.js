import { marked } from "marked";
import { cases } from "../parity/_cases.js";

export const run = cases({
  render: () => marked.parse("# Café\n\n*a* **b** `c` [d](https://shop.example) ~~e~~\n\n- [x] one\n- two\n\n| a | b |\n|---|--:|\n| 1 | 2 |\n"),
});
