import { parse, stringify, v1, v3, v4, v5, v7, validate, version } from "uuid";
import { cases } from "../parity/_cases.js";

export const run = cases({
  random: () => [v1(), v4(), v7()].map((id) => [validate(id), version(id)]),
  distinct: () => new Set(Array.from({ length: 100 }, () => v4())).size,
  named: () => [v5("zoë.example", v5.DNS), v3("https://example.com", v3.URL)],
  bytes: () => stringify(parse("123e4567-e89b-42d3-a456-426614174000")),
});
