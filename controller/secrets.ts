export {
  holdsKnownSecret,
  isKnownSecret,
  metSecrets,
  metUnreadSecrets,
  noteUnreadSecret,
  rememberSecret,
} from './secrets/known.ts'
export { mask, MASK, maskData, maskSpans, maskText, secretSpans } from './secrets/mask.ts'
export { isSecretName, rememberIfNamed, rememberReportedSecrets } from './secrets/names.ts'
export { rememberNamedSecrets, type UnreadSecret } from './secrets/written.ts'
export type { Span } from './secrets/text-set.ts'
