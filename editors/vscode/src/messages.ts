// What the extension and its panels' pages tell each other.

/** What a click on an element does. The element holds it as JSON, in `data-action`. */
export type Action =
  { kind: "open"; uri: string; line: number; character: number } | { kind: "slot"; name: string } | { kind: "context" };

export type FromPage = Action | { kind: "ready" };

export type ToPage =
  { kind: "show"; html: string; isNewSubject: boolean } | { kind: "highlight"; pieces: number[]; reveal: boolean };
