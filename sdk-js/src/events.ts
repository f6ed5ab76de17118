import type { Identity } from "./context";
import { agent } from "./host";

/** A durable log of who did what to whom. Events outlive a task that fails. */
export interface EventAgent {
  /** Stores all of the events or none, and resolves when they are durable. */
  emit(events: readonly NewEvent[]): Promise<void>;
  /** Gives one page of the events that meet all conditions, oldest first unless `sorts` says otherwise. */
  search(request?: EventSearch | null): Promise<EventSearchResult>;
  /** Finds events that happened one after another. */
  searchWithPattern(request: EventPattern): Promise<EventPatternResult>;
}

/** An event to emit. Each text but `meta` may have 4 KiB. */
export type NewEvent = {
  /** What happened. */
  labelName: string;
  /** Any text of at most 32 KiB. It cannot be searched. */
  meta?: string | null;
  /** `"default"` if left out. */
  type?: string | null;
} & ({ sourceDID: string } | { sourceDigitalIdentity: string }) &
  ({ targetDID: string } | { targetDigitalIdentity: string });

/** An event as a search gives it. */
export interface StoredEvent {
  /** The id is a UUID that follows from the name. */
  label: { id: string; name: string };
  sourceDigitalIdentity: string;
  targetDigitalIdentity: string;
  meta: string;
  type: string;
  /** When it was stored, such as `2027-03-28T02:30:00.000Z`. */
  timestamp: string;
  /** Its place in its `emit`, from 0. */
  sequence: number;
  executionId: string;
  taskId: string;
  dataProcessIdentityContext: Identity;
  logicIdentityContext: Identity;
}

/** A field that can be searched. */
export type EventField =
  | "label_id"
  | "label_name"
  | "source_digital_identity"
  | "target_digital_identity"
  | "type"
  | "timestamp"
  | "sequence"
  | "execution_id"
  | "task_id"
  | `${"data_process" | "logic"}_${"name" | "permanent_identity" | "revision"}`;

/** A value to compare a field with. A time is Unix milliseconds, a `Date` or an event's `timestamp`. */
export type EventValue = string | number | Date;

/** `term` is exact. `match` is any of the words and `match_phrase` the words in order, both ignoring case. */
export interface EventQuery {
  field: EventField;
  type: "term" | "match" | "match_phrase";
  value: EventValue;
}

/** A range includes its ends. In a wildcard, `?` is any character and `*` any run of them. */
export type EventFilter =
  | { field: EventField; type: "range"; gte?: EventValue | null; lte?: EventValue | null }
  | { field: EventField; type: "wildcard"; value: string };

/** One field of an order, which ascends by default. */
export interface EventSort {
  field: EventField;
  order?: "asc" | "desc" | null;
}

/** The values that the events of a bucket share. A time is in Unix milliseconds. */
export type EventKey = { [Field in EventField]?: string | number };

/** Counts the matches of a search by their values in some fields. */
export interface EventAggregation {
  /** The fields to group by. `type` and `value` have no effect. */
  queries: readonly (EventSort & { type?: "terms" | EventQuery["type"]; value?: EventValue })[];
  /** The most buckets: 1,000 by default. */
  size?: number | null;
  /** The `after` of the page before. */
  after?: EventKey | null;
}

/** What `search` takes. */
export interface EventSearch {
  queries?: readonly EventQuery[] | null;
  excludes?: readonly EventQuery[] | null;
  filters?: readonly EventFilter[] | null;
  sorts?: readonly EventSort[] | null;
  aggregation?: EventAggregation | null;
  /** How many matches to skip. */
  from?: number | null;
  /** The most events to give: 1,000 by default. */
  size?: number | null;
}

/** What `search` gives. */
export interface EventSearchResult {
  events: StoredEvent[];
  /** The length of `events`. */
  count: number;
  /** The count of all matches. */
  total: number;
  /** Milliseconds. */
  took: number;
  /** `null` unless it was asked for. Its `after` is `null` on the last page of buckets. */
  aggregation: { after: EventKey | null; buckets: { key: EventKey; docCount: number }[] } | null;
}

/** One event of a pattern. */
export interface EventStep {
  conditions?: readonly { field: EventField; op: "eq" | "ne" | "gt" | "lt" | "gte" | "lte"; value: EventValue }[] | null;
  /** Fields whose values must be those of the other steps' `sharedFields`, place by place. */
  sharedFields?: readonly EventField[] | null;
  /** The event's type, or `"any"`, which is the default. */
  type?: string | null;
}

/** What `searchWithPattern` takes. */
export interface EventPattern {
  /** Two or more steps. */
  sequences: readonly EventStep[];
  /** Holds for the events of every step. */
  filter?: EventFilter | readonly EventFilter[] | null;
  /** The longest time from the first event to the last, such as `"30s"`, `"5m"`, `"2h"` or `"7d"`. */
  maxSpan?: string | null;
  /** How many matches to skip. */
  from?: number | null;
  /** The most matches to give: 1,000 by default. */
  size?: number | null;
}

/** What `searchWithPattern` gives. */
export interface EventPatternResult {
  /** For each match: an event for each step, and the values of the shared fields. */
  sequences: { events: StoredEvent[]; joinKeys: (string | number)[] }[];
  /** The length of `sequences`. */
  count: number;
  /** The count of all matches. */
  total: number;
  /** Milliseconds. */
  took: number;
}

export const EventAgent: EventAgent = /* @__PURE__ */ agent("EventAgent");
