import { createHash } from 'node:crypto'
import type { ActionContext } from '#controller/run/executor/action.ts'
import { holdsKnownSecret, rememberSecret } from '#controller/secrets/index.ts'
import { encodeAs } from '#lib/encodings.ts'
import type { Body } from '#protocol/messages.ts'

export function offerText(text: string, context: ActionContext, encoding = 'utf-8'): Body {
  const bytes = encodeAs(encoding, text)
  if (holdsKnownSecret(text)) rememberChecksums(bytes)
  return context.offer(bytes)
}

/** A result shows these checksums, from which a password in a known text could be guessed. */
export function rememberChecksums(bytes: Buffer): void {
  rememberSecret(['sha1', 'md5'].map((algorithm) => createHash(algorithm).update(bytes).digest('hex')))
}
