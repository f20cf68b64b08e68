import { Verbatim } from '#controller/files/verbatim.ts'
import { hasTemplate } from '#controller/template/index.ts'
import { isDict } from '#lib/data.ts'

/** For values that may have come from a host, and go among variables that are templates. */
export function withoutTemplating(value: unknown): unknown {
  if (typeof value === 'string') return hasTemplate(value) ? new Verbatim(() => value) : value
  if (Array.isArray(value)) return value.map(withoutTemplating)
  return isDict(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutTemplating(item)]))
    : value
}
