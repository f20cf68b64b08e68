import { createHash } from 'node:crypto'
import type { Body } from '../../../protocol/messages.ts'
import { holdsKnownSecret, rememberSecret } from '../../secrets.ts'
import type { ActionContext } from '../action.ts'

export function offerText(text: string, context: ActionContext): Body {
  const bytes = Buffer.from(text)
  if (holdsKnownSecret(text)) rememberChecksums(bytes)
  return context.offer(bytes)
}

/** A result gives these, and with them a password in a known text can be guessed. */
export function rememberChecksums(bytes: Buffer): void {
  rememberSecret(['sha1', 'md5'].map((algorithm) => createHash(algorithm).update(bytes).digest('hex')))
}
