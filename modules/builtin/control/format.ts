import { mask } from '#controller/secrets/index.ts'

/** A list of texts is printed as lines. */
export function formatMessage(value: unknown): string {
  if (Array.isArray(value) && value.length > 0 && value.every((line) => typeof line === 'string'))
    return value.join('\n')
  return formatValue(value)
}

export function formatValue(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(mask(value), null, 2)
}
