import { SCALAR_STYLE } from 'js-yaml'
import { newlineOf } from './splice.ts'
import type { Scalar } from './yaml-tree.ts'

export type YamlValue = string | number | boolean | YamlValue[] | { [key: string]: YamlValue }

/** What Kubernetes, which reads YAML 1.1, would not take as a string. */
const NOT_A_STRING =
  /^(?:~|null|y|n|yes|no|on|off|true|false|[-+]?(?:\.inf|\.nan|0[xob][\da-f_]+|[\d_]*\.?[\d_]+\.?(?:e[-+]?\d+)?|\d+(?::[0-5]?\d)+)|\d{4}-\d\d?-\d\d?(?:[t ].*)?)$/i

/** The source of a scalar with a new value, in the style of the old one where that style can hold it. */
export function restyled(text: string, old: Scalar, value: string, inFlow: boolean): string {
  const { style } = old.event
  if (style === SCALAR_STYLE.SINGLE_QUOTED && /^[ -~]*$/.test(value)) return `'${value.replaceAll("'", "''")}'`
  if (style === SCALAR_STYLE.LITERAL_BLOCK && fitsLiteral(old.value, value)) {
    const header = /.*/.exec(text.slice(old.start))![0]
    const lines = value.replace(/\n+$/, '').split('\n')
    return [header, ...lines.map((line) => line && ' '.repeat(old.event.indent) + line)].join(newlineOf(text))
  }
  const keepsType = !NOT_A_STRING.test(value) || NOT_A_STRING.test(old.value)
  return style === SCALAR_STYLE.PLAIN && keepsType && fitsPlain(value, inFlow) ? value : JSON.stringify(value)
}

/** Lines in block style, laid out as kubeadm does. */
export function blockLines(value: YamlValue): string[] {
  if (!isNested(value)) return [inline(value)]
  if (Array.isArray(value)) {
    return value.flatMap((item) => blockLines(item).map((line, index) => (index === 0 ? '- ' : '  ') + line))
  }
  return Object.entries(value).flatMap(([key, item]) => {
    if (!isNested(item)) return `${inline(key)}: ${inline(item)}`
    return [`${inline(key)}:`, ...blockLines(item).map((line) => (Array.isArray(item) ? line : `  ${line}`))]
  })
}

function isNested(value: YamlValue): value is Exclude<YamlValue, string | number | boolean> {
  return typeof value === 'object' && Object.keys(value).length > 0
}

function inline(value: YamlValue): string {
  const plain = typeof value === 'string' && fitsPlain(value, false) && !NOT_A_STRING.test(value)
  return plain ? value : JSON.stringify(value)
}

function fitsPlain(value: string, inFlow: boolean): boolean {
  if (inFlow && /[,[\]{}?]|^:/.test(value)) return false
  return /^(?:[\w/.$(]|[-:][!-~])[ -~]*$/.test(value) && !/: | #|[: ]$|^(?:---|\.\.\.)/.test(value)
}

/** The header stays, so the new value must start and end as the old one did. */
function fitsLiteral(old: string, value: string): boolean {
  const ending = (text: string) => text.length - text.trimEnd().length
  return /^\S/.test(old) && /^\S[\t\n -~\u00a1-\u2027]*$/.test(value) && ending(old) === ending(value)
}
