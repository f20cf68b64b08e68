// The attributes of `loop` inside a `for`.
import { takesMany } from '../values/call.ts'
import { equals } from '../values/compare.ts'
import { failed } from '../values/limits.ts'
import { TemplateObject } from '../values/values.ts'

type Position = { items: unknown[]; index: number; depth: number }

const ATTRIBUTES = new Map<string, (position: Position) => unknown>([
  ['index', ({ index }) => index + 1],
  ['index0', ({ index }) => index],
  ['revindex', ({ items, index }) => items.length - index],
  ['revindex0', ({ items, index }) => items.length - index - 1],
  ['first', ({ index }) => index === 0],
  ['last', ({ items, index }) => index === items.length - 1],
  ['length', ({ items }) => items.length],
  ['depth', ({ depth }) => depth + 1],
  ['depth0', ({ depth }) => depth],
  ['previtem', ({ items, index }) => items[index - 1]],
  ['nextitem', ({ items, index }) => items[index + 1]],
])

export function loopAttributes(position: Position) {
  let lastSeen: unknown = null
  const changed = takesMany('', (values) => !equals(lastSeen, (lastSeen = [...values])))
  const cycle = takesMany('', (values) => {
    if (values.length === 0) throw failed('`loop.cycle` needs values to cycle through.')
    return values[position.index % values.length]
  })
  return (name: string): unknown => {
    if (name !== 'cycle' && name !== 'changed') return ATTRIBUTES.get(name)?.(position)
    return new TemplateObject('function', { call: name === 'cycle' ? cycle : changed })
  }
}
