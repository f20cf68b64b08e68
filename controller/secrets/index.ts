export {
  holdsKnownSecret,
  isKnownSecret,
  metSecrets,
  metUnreadSecrets,
  noteUnreadSecret,
  rememberSecret,
} from './known.ts'
export { mask, MASK, maskData, maskSpans, maskText, secretSpans } from './mask.ts'
export { isSecretName, rememberIfNamed, rememberReportedSecrets } from './names.ts'
export type { Span } from './text-set.ts'
