import { takes, takesMany } from './call.ts'
import { equals } from './compare.ts'
import { evaluateNode } from './evaluate.ts'
import { assign, capture, execute, type Output } from './execute.ts'
import type { Frame } from './frame.ts'
import { HEAVY_STEP, descend, failed, spend } from './limits.ts'
import type { Loop } from './syntax.ts'
import { TemplateObject, itemsOf, truthy } from './values.ts'

export function runLoop(loop: Loop, source: unknown, frame: Frame, output: Output, depth = 0): void {
  const { condition } = loop
  const frameFor = (item: unknown) => {
    spend(HEAVY_STEP)
    const inner = frame.child()
    assign(loop.target, item, inner)
    return inner
  }
  const items = itemsOf(source).filter((item) => !condition || truthy(evaluateNode(condition, frameFor(item))))
  if (items.length === 0) return execute(loop.otherwise, frame.child(), output)

  const position = { items, index: 0, depth }
  const recurse = takes('items', (children) =>
    descend('loop', () => capture((inner) => runLoop(loop, children, frame, inner, depth + 1))),
  )
  const variable = new TemplateObject('loop', {
    attribute: loopAttributes(position),
    call: loop.recursive ? recurse : undefined,
  })
  for (; position.index < items.length; position.index++) {
    const inner = frameFor(items[position.index])
    inner.set('loop', variable)
    execute(loop.body, inner, output)
  }
}

function loopAttributes(position: { items: unknown[]; index: number; depth: number }): (name: string) => unknown {
  let lastSeen: unknown = null
  const changed = takesMany('', (values) => !equals(lastSeen, (lastSeen = [...values])))
  const cycle = takesMany('', (values) => {
    if (values.length === 0) throw failed('`loop.cycle` needs values to cycle through.')
    return values[position.index % values.length]
  })
  return (name) => {
    const { items, index, depth } = position
    switch (name) {
      case 'index':
        return index + 1
      case 'index0':
        return index
      case 'revindex':
        return items.length - index
      case 'revindex0':
        return items.length - index - 1
      case 'first':
        return index === 0
      case 'last':
        return index === items.length - 1
      case 'length':
        return items.length
      case 'depth':
        return depth + 1
      case 'depth0':
        return depth
      case 'previtem':
        return items[index - 1]
      case 'nextitem':
        return items[index + 1]
      case 'cycle':
        return new TemplateObject('function', { call: cycle })
      case 'changed':
        return new TemplateObject('function', { call: changed })
      default:
        return undefined
    }
  }
}
