import { agent } from "./host";

/** Sends mail. */
export interface MailAgent {
  /** Gives a client for the connection of that name. It needs no releasing. */
  acquire(name: string): Promise<MailAgentClient>;
}

/** A connection to a mail server. */
export interface MailAgentClient {
  /**
   * Resolves when the server has accepted the mail for every recipient. If it throws, nobody was sent
   * the mail, unless the error has `inDoubt`.
   */
  send(mail: Mail.Mail): Promise<void>;
}

/** A mailbox, such as `"ada@example.com"`, and perhaps its owner's name. */
export interface MailAddress {
  address: string;
  name?: string;
}

function text(method: string, argument: string, value: unknown): string {
  if (typeof value === "string") return value;
  const given = value instanceof Promise ? "a Promise: missing await?" : Array.isArray(value) ? "an array" : value === null ? "null" : typeof value;
  throw new TypeError(`Mail.${method}: ${argument} must be a string, not ${given}`);
}

function mailbox(method: string, address: string, name?: string | null): MailAddress {
  text(method, "address", address);
  return name == null ? { address } : { address, name: text(method, "name", name) };
}

/** A mail in plain text. It needs a sender, a receiver, a subject and a body. */
class Message {
  sender?: MailAddress;
  replyTo?: MailAddress;
  receivers: MailAddress[] = [];
  cc: MailAddress[] = [];
  bcc: MailAddress[] = [];
  subject = "";
  body = "";

  setSender(address: string, name?: string | null): this {
    this.sender = mailbox("setSender", address, name);
    return this;
  }

  setReplyTo(address: string, name?: string | null): this {
    this.replyTo = mailbox("setReplyTo", address, name);
    return this;
  }

  /** Adds one receiver. */
  setReceivers(address: string, name?: string | null): this {
    this.receivers.push(mailbox("setReceivers", address, name));
    return this;
  }

  /** Adds one who gets a copy. */
  setCC(address: string, name?: string | null): this {
    this.cc.push(mailbox("setCC", address, name));
    return this;
  }

  /** Adds one who gets a copy, unseen by the others. */
  setBCC(address: string, name?: string | null): this {
    this.bcc.push(mailbox("setBCC", address, name));
    return this;
  }

  /** Sets the subject, which is one line. */
  setSubject(subject: string): this {
    this.subject = text("setSubject", "subject", subject);
    return this;
  }

  setBody(body: string): this {
    this.body = text("setBody", "body", body);
    return this;
  }
}

/** `new Mail.Mail()` starts a mail. */
export const Mail = { Mail: Message };

export declare namespace Mail {
  type Mail = Message;
}

export const MailAgent: MailAgent = /* @__PURE__ */ agent("MailAgent");
