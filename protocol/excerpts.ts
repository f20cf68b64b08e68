// What a host gives to a bundle, besides its facts. It has hidden every secret before it answers.
import { defineStep } from './spec.ts'

interface Request {
  /** How many bytes of text it may give in all. */
  budget: number
  /** The host's facts, in which to hide the secrets that only its files give away. */
  facts: object
}

export interface Excerpts {
  /** Configuration, by its path on the host. */
  files: Record<string, string>
  logs: Record<string, string>
  /** What the kernel and a few commands say. */
  state: Record<string, string>
  /** What is not among them, and why. */
  leftOut: string[]
  facts: object
}

export const readExcerpts = defineStep<Request, Excerpts>('read_excerpts')
