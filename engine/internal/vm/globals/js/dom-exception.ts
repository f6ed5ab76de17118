export default function () {
  // In the order of their codes, from 1. Three codes have no name any more.
  const legacy = [
    ["IndexSizeError", "INDEX_SIZE_ERR"],
    [null, "DOMSTRING_SIZE_ERR"],
    ["HierarchyRequestError", "HIERARCHY_REQUEST_ERR"],
    ["WrongDocumentError", "WRONG_DOCUMENT_ERR"],
    ["InvalidCharacterError", "INVALID_CHARACTER_ERR"],
    [null, "NO_DATA_ALLOWED_ERR"],
    ["NoModificationAllowedError", "NO_MODIFICATION_ALLOWED_ERR"],
    ["NotFoundError", "NOT_FOUND_ERR"],
    ["NotSupportedError", "NOT_SUPPORTED_ERR"],
    ["InUseAttributeError", "INUSE_ATTRIBUTE_ERR"],
    ["InvalidStateError", "INVALID_STATE_ERR"],
    ["SyntaxError", "SYNTAX_ERR"],
    ["InvalidModificationError", "INVALID_MODIFICATION_ERR"],
    ["NamespaceError", "NAMESPACE_ERR"],
    ["InvalidAccessError", "INVALID_ACCESS_ERR"],
    [null, "VALIDATION_ERR"],
    ["TypeMismatchError", "TYPE_MISMATCH_ERR"],
    ["SecurityError", "SECURITY_ERR"],
    ["NetworkError", "NETWORK_ERR"],
    ["AbortError", "ABORT_ERR"],
    ["URLMismatchError", "URL_MISMATCH_ERR"],
    ["QuotaExceededError", "QUOTA_EXCEEDED_ERR"],
    ["TimeoutError", "TIMEOUT_ERR"],
    ["InvalidNodeTypeError", "INVALID_NODE_TYPE_ERR"],
    ["DataCloneError", "DATA_CLONE_ERR"],
  ] as const;

  const define = (object: object, key: PropertyKey, value: unknown): object =>
    Object.defineProperty(object, key, { value, writable: true, configurable: true });

  class DOMException extends Error {
    constructor(message: string = "", options: string | { name?: string; cause?: unknown } = "Error") {
      const detailed = typeof options === "object" && options !== null;
      super(`${message}`, detailed ? options : undefined);
      define(this, "name", `${detailed ? (options.name ?? "Error") : options}`);
    }

    get code(): number {
      return legacy.findIndex((names) => names[0] === this.name) + 1;
    }
  }

  define(DOMException.prototype, Symbol.toStringTag, "DOMException");
  legacy.forEach((names, index) => {
    const constant = { value: index + 1 };
    Object.defineProperty(DOMException, names[1], constant);
    Object.defineProperty(DOMException.prototype, names[1], constant);
  });
  return { DOMException };
}
