/** What a baseline knows of one path. */
export interface BaselineEntry {
  /** Kind, mode, owner and where a link points: "file 0600 0:0". */
  attributes: string
  /** Of the content, secrets included. */
  hash?: string
  /** The content without its secrets. Absent for a file that may be secret all through. */
  text?: string
  /** Where the file is, if a link leads there. */
  real?: string
}

export type BaselineEntries = Record<string, BaselineEntry>

export interface BaselineArgs {
  /** Hashes by path. The text of a file that still has its hash does not travel. */
  known: Record<string, string | undefined>
}
